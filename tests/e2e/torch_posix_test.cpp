// PyTorch extensions. One test builds against the real torch from conda-forge. PyTorch's own index is
// gigabytes, so the others have the real pip install a small torch of ours from a local one.

#include "e2e/small_wheels.hpp"
#include "support/servers.hpp"

namespace cuship::test {
namespace {

TEST(RealTorch, TheExampleGivesALabelledWheelThatRunsWithItsTorchAndAnSdist) {
  const Scratch scratch;
  const Project project(scratch);
  scratch.share_installs();
  fs::copy(source_root() / "examples/torch", project.path(), fs::copy_options::recursive);
  const Json planned = Json::parse(scratch.cuship({"plan", "-m", "project/matrix.yaml", "--json"}).output);
  EXPECT_EQ(planned.at("variants").size(), 3);

  project.matrix(
      R"(cuda: "13.0", archs: [80-real], gpus: [A100], python: "3.12", torch: 2.10+cpu, torch-from: conda-forge,
    python-packages: nomkl, formats: [whl, sdist], smoke: [python, "${CUSHIP_SOURCE}/tests/smoke.py"])");
  const Built built = project.must_build({"--install-toolkit", "--strict"}, {{"PIP_NO_INDEX", "1"}});
  ASSERT_THAT(built.released(),
              ElementsAre(::testing::StartsWith("softclip-1.0.0+cu130torch2.10-cp310-abi3-manylinux_"),
                          "softclip-1.0.0.tar.gz"));
  EXPECT_THAT(scratch.must_run({"unzip", "-p", "dist/" + built.released()[0], "*/METADATA"}),
              HasSubstr("\nRequires-Dist: torch==2.10.*\n"));
  EXPECT_THAT(
      read_file(built.workspace() / "build.log"),
      AllOf(HasSubstr("softclip agrees with torch 2.10.0 on cpu"), HasSubstr("/build/temp/csrc/kernel.o")));
  EXPECT_EQ(built.manifest(scratch)["archives"][0]["torch"], "2.10.0");
}

class Torch : public ::testing::Test {
 protected:
  Torch() {
    scratch.write("torch.cpp",
                  "namespace at { int answer() { return 1; } }\nextern \"C\" int aoti_torch_dtype_int8() { "
                  "return 1; }");
    scratch.must_run(
        {"g++", "-shared", "-fPIC", "torch.cpp", "-Wl,-soname,libtorch_cpu.so", "-o", "libtorch_cpu.so"});
    project.write("ext.cpp", "namespace at { int answer(); }\nint go() { return at::answer(); }\n");
    use_small_backend(project, R"sh(torch=$(python -c 'import torch; print(torch.__path__[0])')
g++ -shared -fPIC ext.cpp -L"$torch/lib" -ltorch_cpu -o out/libtoy.so
python -c 'import torch; print("built_with =", repr(torch.__version__))' > out/toy.py
)sh",
                      "'torch==1.0'");
    project.write("smoke/check.py",
                  "import toy, torch\nassert toy.built_with == torch.__version__\nprint('ran with', "
                  "torch.__version__)\n");
  }

  /// Writes a torch for CUDA `cuda` to the folder `site`.
  void write_torch(const std::string& site, const std::string& version, const std::string& cuda) const {
    scratch.write(site + "/torch/__init__.py", "from .version import __version__\n");
    scratch.write(site + "/torch/version.py", "__version__ = '" + version + "'\ncuda = '" + cuda + "'\n");
    scratch.write(site + "/torch/utils/cpp_extension.py", "supported_arches = ['7.5', '8.0',\n '9.0a']\n");
    scratch.write(site + "/torch/include/ATen/cuda/CUDAConfig.h",
                  "\"-gencode;arch=compute_80,code=sm_80\"\n");
    scratch.write(site + "/torch/lib/libtorch_cpu.so", read_file(scratch / "libtorch_cpu.so"));
    scratch.write(site + "/nvidia/libcublas.so", std::string(2'000'000, 'x'));
  }

  /// Lists a torch in the index for `build`, as PyTorch does.
  void publish_torch(const std::string& version, const std::string& build, const std::string& cuda) const {
    scratch.make_empty("files");
    write_torch("files", version + "+" + build, cuda);
    pack_small_wheel(scratch, "files", to_text(server.folder() / build / "torch"), "torch",
                     version + "+" + build, "py3-none-linux_x86_64");
  }

  /// A virtual environment with a torch. Returns its Python.
  std::string python_with_torch(const std::string& version, const std::string& cuda) const {
    const std::string folder = "env-" + version;
    scratch.must_run({"/usr/bin/python3", "-m", "venv", "--without-pip", "--system-site-packages", folder});
    write_torch(std::string(trim(scratch.must_run({"sh", "-c", "echo " + folder + "/lib/*/site-packages"}))),
                version, cuda);
    return to_text(scratch / folder / "bin/python");
  }

  std::string from_index() const {
    return "python: /usr/bin/python3, repair: false, torch-from: 'http://" + server.address() +
           "/${CUSHIP_TORCH_BUILD}', ";
  }

  std::string requirements_of(const std::string& wheel) const {
    return scratch.must_run(
        {"sh", "-c", "unzip -p 'dist/" + wheel + "' '*/METADATA' | grep -E '^(Version|Requires-Dist)'"});
  }

  /// The extension holds no kernel.
  const std::string cuda_12 =
      "cuda: '12.4', archs: [80-real], accept: [{rule: no-device-code, reason: r}, {rule: arch-missing, "
      "reason: r}], ";
  const Environment with_cuda_12 = {{"CUDAToolkit_ROOT", to_text(cuda_12_4())}};
  Scratch scratch;
  Project project{scratch};
  WebServer server{"autoindex on;"};
};

TEST_F(Torch, EachTorchFromAnIndexGivesAWheelThatIsHeldToItAndTriedWithIt) {
  publish_torch("2.9.0", "cu121", "12.1");
  publish_torch("2.9.1", "cu121", "12.1");
  publish_torch("2.10.0", "cu124", "12.4");
  project.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  project.write("make.sh", read_file(project.path() / "make.sh") +
                               "nvcc -c -Xcompiler=-fPIC k.cu\ng++ -shared k.o -L$CUDA_HOME/lib64 "
                               "-lcudart_static -o out/libk.so\n");
  project.matrix(from_index() +
                 "cuda: '12.4', archs: [80-real], gpus: [A100], torch: [2.9, 2.10], smoke: [python, "
                 "'${CUSHIP_SOURCE}/smoke/check.py']");
  project.commit();
  EXPECT_THAT(project.build({}, with_cuda_12).messages, HasSubstr("torch 2.9 was not found for Python 3."));

  const Built built = project.must_build({"--install-toolkit", "--strict"}, with_cuda_12);
  ASSERT_THAT(built.released(),
              ElementsAre(HasSubstr("toy-1+cu124torch2.10-cp3"), HasSubstr("toy-1+cu124torch2.9-cp3")));
  EXPECT_EQ(requirements_of(built.released()[1]), "Version: 1+cu124torch2.9\nRequires-Dist: torch==2.9.*\n");
  EXPECT_THAT(split(read_file(built.workspace() / "build.log"), "\n"),
              AllOf(Contains("ran with 2.9.1+cu121"), Contains("ran with 2.10.0+cu124")));
  EXPECT_EQ(built.variant.at("device_cache"), Json({{"reused", 1}, {"compiled", 1}}));
  EXPECT_EQ(built.manifest(scratch)["archives"][1]["torch"], "2.9.1+cu121");
  EXPECT_EQ(
      scratch.must_run({"sh", "-c", "stat -c %h cache/toolkits/torch-*/site-packages/nvidia/libcublas.so"}),
      "2\n2\n");
  scratch.must_run({"/usr/bin/python3", "-m", "jsonschema", "-i", "dist/p-1-v.manifest.json",
                    to_text(source_root() / "schemas/manifest.schema.json")});

  publish_torch("2.9.2", "cu121", "12.1");  // A rebuild must not move on to it.
  fs::remove_all(scratch / "cache/toolkits");
  const ProcessResult again =
      scratch.cuship({"reproduce", "dist/p-1-v.manifest.json", "--install-toolkit"}, with_cuda_12);
  EXPECT_EQ(again.output, "identical\n") << again.errors;
}

TEST_F(Torch, TheSummaryNamesTheLibrarysHeaderThatFillsACudaFile) {
  for (const char* header : {"extension.h", "other.h"})
    scratch.write(std::string("lib/include/torch/") + header,
                  "extern const char text[sizeof(\"" +
                      std::string(header[0] == 'e' ? 3'000'000 : 2'600'000, 'x') + "\") > 0];\n");
  project.write("ours.h", "#include <torch/other.h>\n#include <torch/extension.h>\n");
  project.write("k.cu", "#include \"ours.h\"\n__global__ void k(int* p) { *p = 1; }\n");
  project.matrix("cuda: '12.4', archs: [80], gpus: [A100], command: [nvcc, -arch=sm_80, -I" +
                 to_text(scratch / "lib/include") + ", -c, k.cu], stage: k.o");
  const Built built = project.must_build({}, with_cuda_12);
  EXPECT_THAT(built.messages, ::testing::ContainsRegex(
                                  "header +torch/extension.h is 4[0-9]% of the text of k.cu, which took"));
  EXPECT_EQ(built.variant.at("heavy_header").at("files"), Json({"k.cu"}));
}

TEST_F(Torch, OnlyTheMissingWheelsAreBuiltAndJoinTheRelease) {
  for (const char* version : {"2.8.0", "2.9.0", "2.10.0"}) publish_torch(version, "cpu", "");
  project.write(".gitignore", "matrix.yaml\n");
  project.matrix(from_index() + "torch: [2.8, 2.9]");
  project.commit();
  const Strings first = project.must_build({"--install-toolkit"}).released();
  EXPECT_THAT(scratch.cuship(project.build_arguments({"--only-missing"})).errors,
              HasSubstr("its release is complete"));

  fs::remove(scratch / "dist" / first[0]);
  fs::remove_all(scratch / "cache/toolkits");
  project.matrix(from_index() + "torch: [2.8, 2.9, 2.10]");
  const Built built = project.must_build({"--only-missing", "--install-toolkit", "-v"});
  EXPECT_THAT(built.released(), ElementsAre(HasSubstr("torch2.10-"), first[0]));
  EXPECT_THAT(built.messages, Not(HasSubstr("torch==2.9")));
  EXPECT_EQ(built.manifest(scratch)["archives"].size(), 3);
  EXPECT_FALSE(built.manifest(scratch)["variant"].contains("exclude"));
  EXPECT_THAT(scratch.cuship({"verify", "dist/p-1-v.manifest.json"}).output, HasSubstr(first[1] + ": OK"));
  EXPECT_THAT(scratch.must_run({"sh", "-c", "cd dist && sha256sum --check SHA256SUMS"}),
              HasSubstr(first[1] + ": OK"));

  project.matrix(from_index() + "torch: [2.8, 2.11], env: {A: b}");
  EXPECT_THAT(scratch.cuship(project.build_arguments({"--only-missing"})).errors,
              HasSubstr("now has another env"));
  project.write("ext.cpp", "");
  project.commit();
  EXPECT_THAT(scratch.cuship(project.build_arguments({"--only-missing"})).errors,
              HasSubstr("it is of another commit"));
}

TEST_F(Torch, AnIndexThatLacksTheTorchOrIsDownIsToldApart) {
  project.matrix(from_index() + cuda_12 + "torch: 2.7+cu126");
  EXPECT_THAT(
      project.build({"--install-toolkit"}, with_cuda_12).messages,
      ::testing::ContainsRegex("the index has no torch 2.7 for Python 3.[0-9]+ among its builds cu126"));
  const WebServer broken("return 503;");
  project.matrix(replace_all(from_index(), server.address(), "me:hunter2secret@" + broken.address()) +
                 cuda_12 + "torch: 2.7, env: {PIP_RETRIES: 1}");
  EXPECT_THAT(
      project.build({"--install-toolkit"}, with_cuda_12).messages,
      AllOf(HasSubstr("pip could not install torch 2.7"), HasSubstr("503"), Not(HasSubstr("hunter2secret"))));
}

TEST_F(Torch, ATemplateNamesTheFileAndLeavesItsMetadata) {
  const std::string keys =
      "python: " + python_with_torch("2.9.0", "12.4") + ", torch: 2.9, repair: false, " + cuda_12;
  const std::string rest =
      "+cu${CUSHIP_CUDA_MAJOR}torch${CUSHIP_TORCH_VERSION}abiTRUE-${CUSHIP_PYTHON_TAG}-${CUSHIP_ABI_TAG}-"
      "linux_${CUSHIP_MACHINE}'";
  project.matrix(keys + "env: {REQUIRES: 'torch>=2.4'}, wheel-name: 'toy-${CUSHIP_VERSION}" + rest);
  const Strings released = project.must_build({}, with_cuda_12).released();
  ASSERT_THAT(
      released,
      ElementsAre(::testing::MatchesRegex("toy-1\\+cu12torch2.9abiTRUE-cp3..-cp3..-linux_x86_64.whl")));
  EXPECT_EQ(requirements_of(released[0]),
            "Version: 1\nRequires-Dist: torch>=2.4\nRequires-Dist: torch==2.9.*\n");
  project.matrix(keys + "wheel-name: 'toy-2" + rest);
  EXPECT_THAT(project.build({}, with_cuda_12).messages, HasSubstr("another package, version or Python"));
  project.matrix(keys + "env: {REQUIRES: 'torch==2.8.0'}");
  EXPECT_THAT(project.build({}, with_cuda_12).rules(), ElementsAre("torch-mismatch"));
}

TEST_F(Torch, TheTorchIsHeldToTheToolkitAndTheListBeforeTheCompile) {
  project.write("setup.py", "from torch.utils.cpp_extension import CUDAExtension\n");
  const std::string python = "build-isolation: false, python: " + python_with_torch("2.9.0", "12.9");
  const auto diagnosis = [&](const std::string& keys) {
    project.matrix(python + ", " + keys);
    return scratch.cuship({"doctor", "-m", "project/matrix.yaml"}, with_cuda_12).errors;
  };
  EXPECT_THAT(diagnosis("cuda: '13.0', archs: [80-real]"), HasSubstr("torch 2.9.0 is built with CUDA 12.9"));
  EXPECT_THAT(project.build().variant.at("timings"), IsEmpty());
  EXPECT_THAT(diagnosis("cuda: '12.4', archs: [80-real, 90a-real]"), Not(HasSubstr("[torch-")));
  EXPECT_THAT(diagnosis("cuda: '12.4', archs: [75-real, 80-real], gpus: [T4, A100]"),
              HasSubstr("promises 7.5, and torch 2.9.0 itself has no code"));
  EXPECT_THAT(diagnosis("cuda: '12.4', archs: [80-real, 87-real]"), HasSubstr("does not know 8.7"));
  EXPECT_THAT(diagnosis("cuda: '12.4', archs: [80-real, 87-real], force-archs: true"),
              Not(HasSubstr("[torch-")));
  const Json plan =
      Json::parse(scratch.cuship({"plan", "-m", "project/matrix.yaml", "--json"}, with_cuda_12).output);
  EXPECT_EQ(plan["variants"][0]["steps"][0]["env"]["TORCH_CUDA_ARCH_LIST"], "8.0");
}

TEST_F(Torch, TwoTorchesGiveOneWheelOnlyIfItKeepsToTheStableAbi) {
  project.matrix("python: [" + python_with_torch("2.9.0", "13.0") + ", " +
                 python_with_torch("2.10.0", "13.0") + "], build-isolation: false, repair: false");
  EXPECT_THAT(project.build().rules(), ElementsAre("wheels-differ"));
  project.write("ext.cpp",
                "extern \"C\" int aoti_torch_dtype_int8();\nint go() { return aoti_torch_dtype_int8(); }\n");
  const Built built = project.must_build({"--strict"});
  ASSERT_EQ(built.released().size(), 1);
  EXPECT_EQ(requirements_of(built.released()[0]), "Version: 1\nRequires-Dist: torch\n");
  EXPECT_EQ(built.manifest(scratch)["archives"][0]["torch"], "2.9.0");
}

TEST_F(Torch, InitFollowsThisMachinesTorchAndNamesTheGpusThatItDrops) {
  project.write("setup.py",
                "from torch.utils.cpp_extension import CUDAExtension\nflags = ['-gencode', "
                "'arch=compute_87,code=sm_87', 'sm_80']\n");
  project.write("pyproject.toml", "");
  const fs::path python = to_path(python_with_torch("2.9.1+cu126", "12.6"));
  const std::string path =
      to_text(python.parent_path()) + ":" + get_env("PATH").value() + ":" + to_text(cuda_12_4() / "bin");
  const ProcessResult result = scratch.cuship({"init", "project", "--action", "o/r@v1"}, {{"PATH", path}});
  EXPECT_THAT(result.errors, AllOf(HasSubstr("sm_87 for 8.7"), Not(HasSubstr("sm_80"))));
  EXPECT_THAT(read_file(project.path() / "configs/matrix.yaml"),
              AllOf(HasSubstr("cuda: \"12.4\""), HasSubstr("torch: [\"2.9\"]")));

  fs::remove_all(project.path() / "configs");
  project.write("setup.py", "from torch.utils.cpp_extension import CUDAExtension\nneeds = ['torch<2.8']\n");
  scratch.cuship({"init", "project", "--no-workflow"}, {{"PATH", path}});
  EXPECT_THAT(read_file(project.path() / "configs/matrix.yaml"),
              AllOf(HasSubstr("cuda: \"12.4\""), HasSubstr("torch: [\"2.7\"]")));
}

TEST_F(Torch, TheOtherBuildRequirementsAreInstalledApart) {
  scratch.write("helper/helper.py", "");
  pack_small_wheel(scratch, "helper", "links", "helper", "1.0", "py3-none-any");
  use_small_backend(project, "python -c 'import helper, torch'; touch out/toy.py", "'helper', 'torch==1.0'");
  const std::string python = python_with_torch("2.9.0", "13.0");
  project.matrix("python: " + python + ", torch: 2.9");
  EXPECT_THAT(project.build({}, {{"PIP_NO_INDEX", "1"}}).messages,
              HasSubstr("cannot find the build requirements: helper"));
  project.must_build({}, {{"PIP_NO_INDEX", "1"}, {"PIP_FIND_LINKS", to_text(scratch / "links")}});
  EXPECT_FALSE(run({.argv = {python, "-c", "import helper"}}).ok());
}

}  // namespace
}  // namespace cuship::test
