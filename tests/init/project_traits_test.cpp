#include "init/project_traits.hpp"

#include "config/sample.hpp"
#include "init/starter.hpp"

namespace cuship::test {
namespace {

init::ProjectTraits traits_of(const Scratch& scratch, const std::string& system = {}) {
  const std::vector<init::ProjectPlace> places = init::find_projects(scratch.path(), system);
  return init::read_project_traits(scratch.path(), places.front(), places);
}

/// The variant that `cuship init --no-configure` would write for the project in `scratch`.
config::Variant starter_variant(const Scratch& scratch, const std::string& system = {}) {
  const init::ProjectTraits traits = traits_of(scratch, system);
  const fs::path file = scratch / "configs/matrix.yaml";
  init::Draft draft(file, init::starter_matrix(traits, {.source = ".."}));
  draft.add(draft.matrix().variants.at(0), init::guessed_settings(traits));
  return config::parse_matrix(file, draft.text().value()).variants.at(0);
}

TEST(ProjectTraits, TellsTheCudaSwitchFromItsTuningOptions) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(# project(comment)
#[=[ option(OLD_CUDA "" OFF) ]] ]=]
PROJECT ("My Engine" C CXX)
option(ENG_CUDA_FORCE_BLAS "use (only) \"BLAS\"" OFF)
option(ENG_CUDA_NO_VMM "" OFF)
option(ENG_CUDA "" OFF)
install(TARGETS engine))cmake");
  scratch.write("src/cuda/CMakeLists.txt", R"cmake(set(FIXED 120a)
set(CMAKE_CUDA_ARCHITECTURES ${FIXED})
set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
target_link_libraries(engine PRIVATE CUDA::cudart CUDA::cublas))cmake");
  scratch.write("third_party/x/CMakeLists.txt", "target_link_libraries(x CUDA::cufft)");
  EXPECT_EQ(traits_of(scratch).name, "My-Engine");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_EQ(variant.cmake, (Environment{{"ENG_CUDA", "ON"}}));
  EXPECT_EQ(variant.arch_variable, "");
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("cublas"));
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::same_archive);
  EXPECT_TRUE(variant.install);
}

TEST(ProjectTraits, FindsVariablesThatAreReadButNeverDeclared) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(set(NAME sparse)
project(${NAME})
option(SPARSE_NATIVE "" ON)
add_library(util STATIC u.cpp)
add_library(${PROJECT_NAME} a.cpp)
if(CUDA_FOUND AND HAVE_CUDA AND SPARSE_ENABLE_GPU)
  set(CMAKE_CUDA_ARCHITECTURES "${SPARSE_SMS}" CACHE STRING "" FORCE)
endif())cmake");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_EQ(variant.cmake, (Environment{{"SPARSE_ENABLE_GPU", "ON"}, {"SPARSE_NATIVE", "OFF"}}));
  EXPECT_EQ(variant.arch_variable, "SPARSE_SMS");
  ASSERT_EQ(variant.stage.size(), 1U);
  EXPECT_EQ(variant.stage[0].pattern, "*sparse.*");
}

TEST(ProjectTraits, TakesTheOptionThatGuardsCudaOrTheOneThatForbidsIt) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt",
                "option(FAST \"\")\noption(X_GPU \"\")\nif(FAST)\nenable_language(CUDA)\nendif()");
  EXPECT_EQ(starter_variant(scratch).cmake, (Environment{{"FAST", "ON"}}));
  scratch.write("CMakeLists.txt", "option(X_DISABLE_CUDA \"\" ON)\nunclosed(\"");
  EXPECT_EQ(starter_variant(scratch).cmake, (Environment{{"X_DISABLE_CUDA", "OFF"}}));
}

TEST(ProjectTraits, ForcesTheListOnlyWhereTheProjectFixesAnOrdinaryOne) {
  const Scratch scratch;
  const auto forces = [&](const std::string& text) {
    scratch.write("CMakeLists.txt", text);
    return starter_variant(scratch).force_archs;
  };
  EXPECT_TRUE(forces("set(CMAKE_CUDA_ARCHITECTURES 70 75)"));
  EXPECT_TRUE(forces("if(GPU)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES native)\nendif()"));
  EXPECT_TRUE(forces("set(SM 86)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES ${SM})"));
  EXPECT_FALSE(forces("set(SM 90a)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES ${SM})"));
  EXPECT_TRUE(forces("string(APPEND CMAKE_CUDA_FLAGS \" -gencode arch=compute_70,code=sm_70\")"));
  EXPECT_FALSE(forces("set(CMAKE_CUDA_ARCHITECTURES 70 CACHE STRING \"\")"));
  EXPECT_FALSE(
      forces("if(DEFINED CMAKE_CUDA_ARCHITECTURES)\nelse()\nset(CMAKE_CUDA_ARCHITECTURES 70)\nendif()"));
  EXPECT_FALSE(forces("set_property(TARGET hopper PROPERTY CUDA_ARCHITECTURES 90a-real)"));
  EXPECT_FALSE(forces("add_compile_options(-march=native -arch x86_64)"));
}

TEST(ProjectTraits, AProjectThatNeeds120aGetsAProfileWithIt) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", "# Not 120a.");
  EXPECT_EQ(starter_variant(scratch).profile.value().name, "broad");
  scratch.write("CMakeLists.txt", "list(APPEND CMAKE_CUDA_ARCHITECTURES 120a-real)");
  EXPECT_EQ(starter_variant(scratch).profile.value().name, "broad-specific");
}

TEST(ProjectTraits, AMakefileIsInstalledOnlyIfItCanBeToldWhere) {
  const Scratch scratch;
  const auto commands = [&](const std::string& text) {
    scratch.write("Makefile", "all:\n\tnvcc a.cu\n" + text);
    return starter_variant(scratch).commands;
  };
  EXPECT_THAT(commands("install: all\n\tcp a $(DESTDIR)$(PREFIX)/bin\n").at(1),
              ElementsAre("make", "install", "DESTDIR=${CUSHIP_STAGE}", "PREFIX="));
  EXPECT_THAT(commands("install:\n\tcp a ${prefix}/bin\n").at(1),
              ElementsAre("make", "install", "prefix=${CUSHIP_STAGE}"));
  EXPECT_THAT(commands("# Honour $(DESTDIR) one day.\ninstall:\n\tcp a /usr/bin\n"),
              ElementsAre(ElementsAre("make")));
  EXPECT_EQ(starter_variant(scratch).stage.at(0).origin, config::StagePattern::Origin::built);
}

TEST(ProjectTraits, AMakefileGetsItsSwitchItsCompilerAndTheList) {
  const Scratch scratch;
  scratch.write("Makefile",
                "CUDA = /usr/local/cuda\r\nifdef CUDA\r\nendif\r\nifeq ($(USE_GPU),yes)\r\nendif\r\n");
  scratch.write("src/common.mk",
                "CU := \\\n $(CUDA)/bin/nvcc\nNVCC_GENCODE = -arch=sm_70\nLIBS += nccl -lcusparse\n");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_THAT(variant.commands.at(0), ElementsAre("make", "CUDA=${CUDA_HOME}", "CU=${NVCC}",
                                                  "NVCC_GENCODE=${NVCC_GENCODE}", "USE_GPU=yes"));
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("nccl", "cusparse"));
  EXPECT_FALSE(variant.force_archs);
}

TEST(ProjectTraits, ALibraryThatIsOnlyIncludedIsInstalledButNotBundled) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", "");
  scratch.write("src/k.cu", "#include <curand_kernel.h>\n#  include <nvml.h>\n#include <nccl.h>\n");
  scratch.write("tests/t.cu", "#include <cufft.h>\n");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("curand", "nvml"));
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::none);
}

TEST(ProjectTraits, APytorchExtensionIsAWheelWithTheVariablesThatMakeItCompile) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", "project(for_cpp_users)");
  scratch.write("csrc/a.cu", "#include <ATen/cuda/CUDAContext.h>");
  scratch.write("setup.py", R"(FORCE = os.getenv("OPS_FORCE_BUILD", "FALSE") == "TRUE"
if torch.cuda.is_available() or os.environ.get('FORCE_CUDA'): pass
class Cached(bdist_wheel): urlretrieve(url + ".whl")
setup(author_name='a', name='ops', ext_modules=[CUDAExtension('ops', ['a.cu'])],
      install_requires=["torch >=2.4,<2.9", "torchvision==0.1"]))");
  const init::ProjectTraits traits = traits_of(scratch);
  EXPECT_EQ(traits.name, "ops");
  EXPECT_THAT(traits.torch_requirements, ElementsAre("torch >=2.4,<2.9"));
  EXPECT_THAT(traits.findings, IsEmpty());
  const config::Variant variant = starter_variant(scratch);
  EXPECT_EQ(variant.env, (Environment{{"FORCE_CUDA", "1"}, {"OPS_FORCE_BUILD", "TRUE"}}));
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("cublas", "cusolver", "cusparse"));
  EXPECT_FALSE(variant.force_archs);

  scratch.write("setup.py", "class Cached(bdist_wheel): urlopen('x.whl')\nCUDAExtension()");
  EXPECT_THAT(rules_of(traits_of(scratch).findings), ElementsAre("build-skips-cuda"));
}

TEST(ProjectTraits, AProjectWithAPythonBackendIsAWheel) {
  const Scratch scratch;
  scratch.write("CMakeLists.txt", R"cmake(set(BACKEND cpu CACHE STRING "")
set_property(CACHE BACKEND PROPERTY STRINGS cpu cuda)
target_link_libraries(k $<$<BOOL:1>:CUDA::cublasLt>))cmake");
  scratch.write("pyproject.toml", "[build-system]\nbuild-backend = \"hatchling.build\"\n");
  EXPECT_THAT(starter_variant(scratch).pythons, IsEmpty());
  scratch.write("pyproject.toml", "[build-system]\nbuild-backend = \"scikit_build_core.build\"\n");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_THAT(variant.formats, ElementsAre("whl"));
  EXPECT_EQ(variant.cmake, (Environment{{"BACKEND", "cuda"}}));
  EXPECT_THAT(variant.external, ElementsAre("libcudart.so*", "libcublas*.so*"));
  EXPECT_THAT(variant.stage, IsEmpty());

  fs::remove(scratch / "CMakeLists.txt");
  scratch.write("meson.build", "project('p', 'cuda')\ndependency('cuda', modules: ['cufft'])\n");
  scratch.write("pyproject.toml", "[build-system]\nbuild-backend = \"mesonpy\"\n");
  EXPECT_THAT(starter_variant(scratch).external, ElementsAre("libcudart.so*", "libcufft*.so*"));
  EXPECT_EQ(starter_variant(scratch, "meson").bundle_runtime, config::Bundling::same_archive);
}

TEST(ProjectTraits, TakesTheFirstBuildSystemOrTheOneAskedFor) {
  const Scratch scratch;
  scratch.write("pyproject.toml", "[tool.ruff]\n");
  EXPECT_THAT(error_from([&] { starter_variant(scratch); }).what(), HasSubstr("no CMakeLists.txt"));
  scratch.write("CMakeLists.txt", "");
  scratch.write("Makefile", "");
  EXPECT_THAT(traits_of(scratch).other_systems, ElementsAre("make"));
  EXPECT_THAT(starter_variant(scratch).commands, IsEmpty());
  EXPECT_THAT(starter_variant(scratch, "make").commands, ElementsAre(ElementsAre("make")));
  EXPECT_THAT(error_from([&] { starter_variant(scratch, "autotools"); }).what(),
              HasSubstr("no configure.ac"));
  EXPECT_THAT(error_from([&] { starter_variant(scratch, "mkae"); }).what(),
              HasSubstr("did you mean 'make'?"));
}

TEST(ProjectTraits, AmongSeveralPackagesItTakesTheOneThatCompilesCuda) {
  const Scratch scratch;
  scratch.write("pyproject.toml", "[project]\nname = \"all\"\ndependencies = [\"nvidia-cuda-runtime\"]\n");
  scratch.write("python/client/pyproject.toml", "[project]\nname = \"client\"\n");
  for (const std::string name : {"extras", "kernels"}) {
    scratch.write(name + "/setup.py", "setup(name='" + name + "', ext_modules=[Extension('k', ['k.cu'])])");
    scratch.write(name + "/k.cu", "");
  }
  scratch.write("kernels/more.cu", "");
  scratch.write("kernels/pyproject_cuda.toml", "");
  const init::ProjectTraits traits = traits_of(scratch);
  EXPECT_EQ(traits.folder, scratch / "kernels");
  EXPECT_EQ(traits.name, "kernels");
  ASSERT_EQ(traits.findings.size(), 2U);
  EXPECT_THAT(traits.findings[0].fix, HasSubstr("[cp, pyproject_cuda.toml, pyproject.toml]"));
  EXPECT_THAT(traits.findings[1].fix, HasSubstr("cuship init extras -m configs/extras.yaml"));
}

TEST(ProjectTraits, ARustCrateIsInstalledByCargoThoughAMakefileWrapsIt) {
  const Scratch scratch;
  scratch.write("Makefile", "all:\n\tcargo build --features cuda\n");
  scratch.write("Cargo.toml", "[package]\nname = \"toy\"\n[features]\ndefault = []\ncuda = [\"dep:cc\"]\n");
  scratch.write("build.rs", R"(Command::new("nvcc").arg(format!("-arch=sm_{}", env::var("CUDA_ARCH")?));)");
  EXPECT_THAT(error_from([&] { starter_variant(scratch); }).what(), HasSubstr("cuship exec -- cargo build"));
  scratch.write("src/main.rs", "");
  const config::Variant variant = starter_variant(scratch);
  ASSERT_EQ(variant.commands.size(), 1U);
  EXPECT_THAT(join(variant.commands[0], " "),
              AllOf(StartsWith("cargo install --path . --root ${CUSHIP_STAGE}"),
                    ::testing::EndsWith("--features=cuda")));
  EXPECT_EQ(variant.arch_variable, "CUDA_ARCH");
  EXPECT_TRUE(variant.force_archs);

  fs::remove(scratch / "src/main.rs");
  scratch.write("Cargo.toml", "[package]\nname = \"toy\"\n[lib]\ncrate-type = [\"cdylib\"]\n");
  EXPECT_THAT(starter_variant(scratch).stage.at(0).pattern, StartsWith("target/release/*."));
}

TEST(ProjectTraits, AGoModuleRunsItsGeneratorsFirst) {
  const Scratch scratch;
  scratch.write("go.mod", "module example.com/me/toy/v2\n");
  scratch.write("main.go",
                "//go:generate nvcc -lib -o libk.a k.cu\n// #cgo LDFLAGS: -L. -lk -lcudart -lcufft\n");
  EXPECT_EQ(traits_of(scratch).name, "toy");
  const config::Variant variant = starter_variant(scratch);
  EXPECT_THAT(variant.commands, ElementsAre(ElementsAre("go", "generate", "./..."), Contains("build")));
  EXPECT_THAT(variant.cuda_libraries, ElementsAre("cufft"));
  EXPECT_EQ(variant.bundle_runtime, config::Bundling::same_archive);
}

}  // namespace
}  // namespace cuship::test
