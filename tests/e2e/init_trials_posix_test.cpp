// What `init` learns by configuring a project, and what it says when that does not settle the matrix.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class InitTrials : public ::testing::Test {
 protected:
  /// Returns what `init` says. The profile has a cubin for 8.0, and both images for 8.6.
  std::string init(const Strings& more = {}) {
    project.write("arch-profiles/broad.yaml", "pins: [{cuda: 11.8, archs: [80-real, 86], gpus: 8.6}]");
    project.write("k.cu", "__global__ void fill(int* to) { *to = 1; }\n");
    project.write("f.cpp", "int answer() { return 1; }\n");
    fs::remove_all(project.path() / "configs");
    return init_again(more);
  }

  std::string init_again(const Strings& more = {}) {
    Strings arguments = {"init", "project", "--no-workflow"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const ProcessResult result = scratch.cuship(arguments);
    EXPECT_EQ(result.exit_code, 0) << result.errors;
    return result.errors;
  }

  std::string matrix() const { return read_file(project.path() / "configs/matrix.yaml"); }

  /// Releases from the matrix as it stands, and returns the names in the archive.
  Strings release() const {
    const ProcessResult result = scratch.cuship({"build", "-m", "project/configs/matrix.yaml", "--json"});
    if (!result.ok()) throw std::runtime_error(matrix() + result.errors);
    const Json manifest = Built{.variant = Json::parse(result.output)["variants"][0]}.manifest(scratch);
    Strings names;
    for (const Json& file : manifest["archives"][0]["files"]) names.push_back(file["name"]);
    return names;
  }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(InitTrials, FindsAChoiceOfBackendTheFilesNameAndTheSharedRuntime) {
  project.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.20)
project(demo CXX)
macro(choice name)
  set(${name} cpu CACHE STRING "")
  set_property(CACHE ${name} PROPERTY STRINGS cpu ${ARGN})
endmacro()
choice(BACKEND CUDA)
add_library(demo SHARED f.cpp)
add_executable(check f.cpp)
set_target_properties(check PROPERTIES EXCLUDE_FROM_ALL ON)
if(NOT BACKEND STREQUAL cpu)
  enable_language(CUDA)
  target_sources(demo PRIVATE k.cu)
endif()
set_target_properties(demo PROPERTIES OUTPUT_NAME engine_${BACKEND} CUDA_RUNTIME_LIBRARY Shared)
)cmake");
  EXPECT_THAT(init(), AllOf(HasSubstr("--no-configure leaves this out"), Not(HasSubstr("[unsettled]"))));
  EXPECT_THAT(release(), AllOf(Contains("lib/libengine_CUDA.so"), Contains(HasSubstr("lib/libcudart.so.1"))));
}

TEST_F(InitTrials, AnswersErrorsThatAskForABackendAndForOneArchitecture) {
  project.cmake("CXX", R"cmake(if(NOT DEFINED MODEL)
  message(FATAL_ERROR "MODEL must be one of these: " serial cuda)
elseif(NOT GPU_ARCH)
  message(FATAL_ERROR "GPU_ARCH is not set (such as sm_70)")
endif()
enable_language(CUDA)
add_library(k SHARED k.cu)
target_compile_options(k PRIVATE -arch=${GPU_ARCH})
set_target_properties(k PROPERTIES CUDA_ARCHITECTURES OFF)
install(TARGETS k)
)cmake");
  init();
  EXPECT_THAT(matrix(), AllOf(HasSubstr("MODEL: cuda"), HasSubstr("arch-spelling: sm_80"),
                              HasSubstr("force-archs: true"), Not(HasSubstr("bundle-runtime"))));
  EXPECT_THAT(release(), ElementsAre("lib/libk.so"));
}

TEST_F(InitTrials, GivesFindCudaItsListAndLeavesOutExamplesThatLackAPackage) {
  project.cmake("CXX", R"cmake(option(P_BUILD_EXAMPLES "" ON)
if(P_BUILD_EXAMPLES)
  find_package(Absent REQUIRED)
endif()
find_package(CUDA REQUIRED)
set(P_CUDA_ARCHS "7.5 8.9" CACHE STRING "")
cuda_select_nvcc_arch_flags(flags ${P_CUDA_ARCHS})
list(APPEND CUDA_NVCC_FLAGS ${flags})
cuda_add_library(k SHARED k.cu)
install(TARGETS k)
)cmake");
  init();
  EXPECT_THAT(matrix(), AllOf(HasSubstr("P_BUILD_EXAMPLES: OFF"), HasSubstr("arch-spelling: \"8.0 9.0+PTX\""),
                              Not(HasSubstr("force-archs"))));
  EXPECT_THAT(release(), ElementsAre("lib/libk.so"));
}

TEST_F(InitTrials, SeesTheListOfACustomCommand) {
  const auto forces = [&](const std::string& flags) {
    project.cmake("CXX",
                  "add_custom_target(code ALL COMMAND nvcc -fatbin " + flags + " ${CMAKE_SOURCE_DIR}/k.cu)");
    EXPECT_THAT(init(), Not(HasSubstr("[unsettled]")));
    return contains(matrix(), "force-archs");
  };
  EXPECT_TRUE(forces("-arch sm_75"));
  EXPECT_FALSE(forces(""));
}

TEST_F(InitTrials, SaysWhatItCouldNotSettle) {
  project.cmake("CXX", "option(P_CUDA \"\")\nif(P_CUDA)\nfind_package(Absent REQUIRED)\nendif()");
  const std::string failed = init();
  EXPECT_THAT(failed, AllOf(HasSubstr("warning: a build of linux-x64-cuda would stop"),
                            HasSubstr("development package of Absent"), HasSubstr("CMakeLists.txt:"),
                            Not(HasSubstr("the full log"))));
  EXPECT_THAT(matrix(), HasSubstr("P_CUDA: ON"));

  project.cmake("CXX", "add_library(f f.cpp)");
  EXPECT_THAT(init(), HasSubstr("compiles nothing with nvcc [unsettled]"));

  project.cmake("CUDA", "add_library(k k.cu)\nset_property(TARGET k PROPERTY CUDA_ARCHITECTURES 90a-real)");
  EXPECT_THAT(init(), HasSubstr("added: 90a-real [unsettled]"));
  EXPECT_THAT(matrix(), Not(HasSubstr("force-archs")));

  EXPECT_THAT(init({"--cuda", "12.1"}),
              AllOf(HasSubstr("was not tried"), HasSubstr("cuship toolkit install 12.1")));
}

TEST_F(InitTrials, WithNoConfigureNothingOfTheProjectRuns) {
  project.cmake("NONE", "file(TOUCH \"" + to_text(scratch / "ran") + "\")");
  init({"--no-configure"});
  init_again({"--no-configure"});
  EXPECT_FALSE(fs::exists(scratch / "ran"));
  init();
  EXPECT_TRUE(fs::exists(scratch / "ran"));
}

TEST_F(InitTrials, ReleasesAMesonProject) {
  project.write("meson_options.txt",
                "option('accel', type: 'feature', value: 'disabled', description: 'GPU code')\n");
  project.write("meson.build", R"(project('mesa', 'cpp')
if get_option('accel').enabled()
  add_languages('cuda', native: false)
  lib = shared_library('k', 'k.cu', 'f.cpp', install: true)
  executable('app', 'main.cpp', link_with: lib, install : true)
endif
)");
  project.write("main.cpp", "int answer();\nint main() { return answer(); }\n");
  init();
  EXPECT_THAT(release(), ElementsAre("bin/app", "lib/libk.so"));
}

TEST_F(InitTrials, GoesOnOnceTheObstacleIsMendedAndWritesOnlyWhenTold) {
  project.cmake("CXX", R"cmake(option(P_USE_CUDA "" OFF)
option(P_BUILD_TESTS "" ON)
add_subdirectory(extern/dep)
if(P_USE_CUDA)
  enable_language(CUDA)
  add_library(k SHARED k.cu random.cpp)
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(k PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  install(TARGETS k)
endif()
if(P_USE_BLAS)
  target_link_libraries(k CUDA::cublas)
endif()
)cmake");
  project.write("random.cpp", "#include \"random.h\"\n");
  project.write("random.h", "#include <curand.h>\n#ifdef USE_FFT\n#include <cufft.h>\n#endif\n");
  project.write("unused.cpp", "#include <cusparse.h>\n");
  project.write(".gitmodules", "[submodule \"dep\"]\npath = extern/dep\n");
  project.commit();
  EXPECT_THAT(init(), AllOf(HasSubstr("lacks the submodule extern/dep: run `git submodule update --init"),
                            HasSubstr("run `cuship init` again")));
  EXPECT_THAT(matrix(), AllOf(Not(HasSubstr("P_")), Not(HasSubstr("cuda-libraries"))));

  project.write("extern/dep/CMakeLists.txt", "");
  const std::string edited = replace_all(matrix() + "# Ours.\n", "\n", "\r\n");
  project.write("configs/matrix.yaml", edited);
  EXPECT_THAT(init_again(), AllOf(HasSubstr("+       P_USE_CUDA: ON"), HasSubstr("cuship init --write")));
  EXPECT_EQ(matrix(), edited);
  init_again({"--write"});
  EXPECT_THAT(matrix(), AllOf(StartsWith(edited.substr(0, edited.find("# Ours."))),
                              ::testing::EndsWith("\r\n# Ours.\r\n"), HasSubstr("cuda-libraries: [curand] "),
                              Not(HasSubstr("TESTS")), Not(HasSubstr("guess"))));
  EXPECT_THAT(init_again(), AllOf(HasSubstr("as it is: it works"), Not(HasSubstr("these changes"))));
}

TEST_F(InitTrials, GetsPastTheDriversLibraryAndAHostCompilerThatIsGone) {
  project.cmake("CXX", R"cmake(find_package(CUDA REQUIRED)
find_library(P_DRIVER cuda HINTS ${CUDA_TOOLKIT_ROOT_DIR}/nowhere NO_DEFAULT_PATH)
set(CUDA_NVCC_FLAGS -ccbin /opt/gone/gcc-5)
cuda_add_library(k SHARED k.cu)
target_link_libraries(k ${P_DRIVER})
install(TARGETS k)
)cmake");
  EXPECT_THAT(init(), Not(HasSubstr("[unsettled]")));
  EXPECT_THAT(matrix(), AllOf(HasSubstr("P_DRIVER: \"${CUDA_HOME}/"), HasSubstr("host-compiler: c++")));
  EXPECT_THAT(release(), ElementsAre("lib/libk.so"));
  project.write("configs/matrix.yaml", replace_all(matrix(), "host-compiler:", "#"));
  EXPECT_THAT(scratch.cuship({"build", "-m", "project/configs/matrix.yaml"}).errors,
              AllOf(HasSubstr("/opt/gone/gcc-5"), HasSubstr("`host-compiler`")));
}

TEST_F(InitTrials, TakesAnOlderToolkitForSourceThatNeedsOne) {
  project.cmake("CUDA", "add_library(k k.cu old.cu)\ninstall(TARGETS k)");
  project.write("old.cu", "// clockRate\n");
  EXPECT_THAT(init(), HasSubstr("as it is: it works"));
  project.write("old.cu", "int speed(cudaDeviceProp& gpu) { return gpu.clockRate; }\n");
  EXPECT_THAT(init_again({"--write"}), HasSubstr("the toolkit lacks clockRate"));
  project.write("configs/matrix.yaml", "project: {name: p}\nvariants: [{name: v, cuda: '13.0', archs: 80}]");
  scratch.cuship({"init", "project", "--no-workflow", "--write"}, {{"CUDA_ROOT", to_text(cuda_12_4())}});
  EXPECT_THAT(matrix(), HasSubstr("cuda: \"12.4\""));
}

TEST_F(InitTrials, TakesAReleasePresetUnlessItIsInTheWay) {
  project.cmake(
      "CUDA",
      "if(P_BROKEN)\nfind_package(Absent REQUIRED)\nendif()\nadd_library(k k.cu)\ninstall(TARGETS k)");
  const auto write_presets = [&](const std::string& option) {
    project.write("CMakePresets.json", R"({"version": 4, "configurePresets": [{"name": "cuda-debug"},
        {"name": "release", "cacheVariables": {")" +
                                           option + R"(": "ON"}}]})");
  };
  write_presets("P_SHIPPING");
  init();
  EXPECT_THAT(matrix(), HasSubstr("preset: release"));
  write_presets("P_BROKEN");
  EXPECT_THAT(init(), AllOf(HasSubstr("none of the project's presets: cuda-debug, release"),
                            Not(HasSubstr("[unsettled]"))));
}

TEST_F(InitTrials, FollowsMakeIntoFoldersAndLoopsAndLeavesAWrapperForWhatItWraps) {
  project.write("Makefile", "export FLAGS = -arch=sm_35\nall:\n\tmake -C src\n");
  project.write("src/Makefile", "all:\n\tfor file in ../k.cu; do nvcc $(FLAGS) -c $$file; done\n");
  EXPECT_THAT(init(), HasSubstr("with force-archs: true: it works"));
  project.write("Makefile", "all:\n\t./build-with-nvcc\n");
  EXPECT_THAT(init(), AllOf(HasSubstr("Trying make in src instead"), Not(HasSubstr("[unsettled]"))));
  EXPECT_THAT(matrix(), HasSubstr("[make, -C, src]"));
}

TEST_F(InitTrials, PlacesAnErrorOfASubfoldersMakeInTheCheckout) {
  project.write("Makefile", "# It runs nvcc.\nall:\n\t$(MAKE) -C src\n");
  project.write("src/Makefile", "all:\n  nvcc -c bad.cu\n");
  const Strings options = {"--build-system", "make"};
  EXPECT_THAT(init(options), HasSubstr("project/src/Makefile:2: warning: "));

  project.write("src/Makefile", "all:\n\tnvcc -I../include -c bad.cu\n");
  project.write("src/bad.cu", "#include \"bad.h\"\n");
  project.write("include/bad.h", "\nint number = unknown;\n");
  EXPECT_THAT(init_again(), AllOf(HasSubstr("project/include/bad.h:2: warning: "),
                                  HasSubstr("project/include/bad.h(2): error"), Not(HasSubstr("../"))));
}

TEST_F(InitTrials, PutsItsOwnToolkitBeforeOneThatTheMakefileNames) {
  const std::string flags =
      "-L" + to_text(cuda_12_4() / "lib64") + " -lcudart\nall:\n\tnvcc -c k.cu\n\tg++ k.o $(LDFLAGS)\n";
  project.write("Makefile", "LDFLAGS += " + flags);
  EXPECT_THAT(init(), HasSubstr("LDFLAGS=-L${CUDA_HOME}/lib64 ${LDFLAGS}: it works"));
  project.write("Makefile", "LDFLAGS = " + flags);
  EXPECT_THAT(init(), HasSubstr("which is not its toolkit's [unsettled]"));
  EXPECT_THAT(matrix(), Not(HasSubstr("LDFLAGS")));
}

TEST_F(InitTrials, AsksMakeAndConfigureWhatTheyWouldDo) {
  project.write("Makefile",
                "host: f.cpp\n\tg++ -c f.cpp\ngpu:\n\tmkdir -p out && cd out && nvcc -Xcompiler -fPIC "
                "-arch=sm_35 -c ../k.cu\n"
                "\tg++ -shared out/k.o -o libk.so -L$(CUDA_HOME)/lib64 -lcuda -lcudart\n");
  init();
  EXPECT_THAT(matrix(), AllOf(HasSubstr("[make, gpu]"), HasSubstr("force-archs"), HasSubstr("LIBRARY_PATH"),
                              Not(HasSubstr("guess"))));
  EXPECT_THAT(release(), Contains("lib/libk.so"));

  project.write("configure.ac", R"m4(AC_INIT([p], [1])
m4_define([feature], [AC_ARG_ENABLE([$1], [AS_HELP_STRING([--enable-$1], [$2])])])
feature([accel], [run on NVIDIA GPUs])
AS_IF([test "$enable_accel" = yes], [RULE="nvcc -c k.cu"], [RULE="g++ -c f.cpp"])
AC_SUBST([RULE])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
)m4");
  project.write("Makefile.in", "all:\n\t@RULE@\ninstall:\n");
  fs::remove(project.path() / "Makefile");
  init();
  EXPECT_THAT(matrix(), HasSubstr("--enable-accel=yes]"));
  EXPECT_FALSE(fs::exists(project.path() / "configure"));
}

}  // namespace
}  // namespace cuship::test
