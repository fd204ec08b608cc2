// Wheels as the release, with the real pip, backends and auditwheel, and Pythons and a sysroot from
// conda-forge.

#include "base/sha256.hpp"
#include "e2e/in_place.hpp"
#include "e2e/small_wheels.hpp"

namespace cuship::test {
namespace {

class Wheels : public ::testing::Test {
 protected:
  /// pip finds only the distribution's wheels of setuptools and wheel.
  static Environment offline() {
    return {{"PIP_NO_INDEX", "1"},
            {"PIP_FIND_LINKS", "/usr/share/python-wheels"},
            {"PATH", "/usr/bin:" + get_env("PATH").value()}};
  }

  /// Checks RECORD with the wheel package's own reader, which leaves the files in unpacked/.
  void unpack(const std::string& wheel) const {
    scratch.make_empty("unpacked");
    scratch.must_run({"/usr/bin/python3", "-m", "wheel", "unpack", "dist/" + wheel, "-d", "unpacked"});
  }

  /// A command that packs d/ as a wheel, and runs `before` first.
  void write_wheel_script(const std::string& before, const std::string& tag,
                          const std::string& requirement = "") const {
    project.write("w/d-1.0.dist-info/METADATA",
                  "Metadata-Version: 2.1\nName: d\nVersion: 1.0\n" + requirement);
    project.write("w/d-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n");
    project.write("w/d/__init__.py", "");
    project.write("build.sh", "set -e; mkdir -p $CUSHIP_STAGE\n" + before +
                                  "\n/usr/bin/python3 -m wheel pack w -d $CUSHIP_STAGE\n");
  }

  Scratch scratch;
  Project project{scratch};
};

TEST_F(Wheels, TheExampleGivesManylinuxWheelsAndCompilesItsKernelsOnce) {
  scratch.share_installs();
  fs::copy(source_root() / "examples/wheel", project.path(), fs::copy_options::recursive);
  const ProcessResult result = scratch.cuship(
      {"build", "-m", "project/matrix.yaml", "--install-toolkit", "--strict", "--json"}, every_fingerprint);
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  const Built built{0, result.errors, Json::parse(result.output).at("variants").at(0)};
  EXPECT_THAT(built.released(), ElementsAre("saxpy-1.0.0+cu130-cp312-cp312-manylinux_2_28_x86_64.whl",
                                            "saxpy-1.0.0+cu130-cp313-cp313-manylinux_2_28_x86_64.whl"));
  EXPECT_EQ(built.variant.at("device_cache"), Json({{"reused", 2}, {"compiled", 2}}));
  EXPECT_THAT(split(read_file(built.workspace() / "build.log"), "\n"),
              Contains("13.0").Times(2));  // The smoke tests.

  const std::string wheel = built.released().back();
  unpack(wheel);
  const std::string needs = scratch.must_run({"sh", "-c", "objdump -p unpacked/*/saxpy.*.so"});
  EXPECT_THAT(needs, Not(::testing::ContainsRegex("GLIBC_2\\.(29|3[0-9])|libstdc|R(UN)?PATH +/")));
  EXPECT_THAT(read_file(scratch / "dist/SHA256SUMS"),
              HasSubstr(sha256_file(scratch / ("dist/" + wheel)) + "  " + wheel));
  const std::string manifest = built.variant.at("manifest");
  EXPECT_EQ(scratch.cuship({"verify", manifest}).exit_code, 0);
  EXPECT_EQ(scratch.cuship({"diff", manifest, "dist/" + wheel}).exit_code, 0);
  EXPECT_EQ(
      scratch.cuship({"audit", "dist/" + wheel, "--gpus", "T4,H100", "--gates", "900", "--strict"}).exit_code,
      0);
}

TEST_F(Wheels, SetuptoolsCompilesAKernelOnceWithBuildIsolationAndReproduces) {
  scratch.share_installs();
  // The file has no ordinary external symbol, so its kernel's name depends on a seed. Its object's folder is
  // named after the Python, and a header's folder is random.
  project.write("native/k.cu", R"(#include <Python.h>
#include <where.h>
namespace { template <int N> __global__ void k(int* p) { *p = N; } }
template <int N> const char* go(int* p) { k<N><<<1, 1>>>(p); return where(); }
template const char* go<1>(int*);
)");
  project.write("python/module.c", R"(#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&definition); }
)");
  project.write("python/pyproject.toml", "[build-system]\nrequires = ['setuptools', 'wheel']\n");
  project.write("python/setup.py", R"py(import os, subprocess, sysconfig, setuptools
from setuptools.command.build_ext import build_ext
from setuptools.command.install import install

install.install_layout = install.multiarch = install.prefix_option = None  # Debian's setuptools expects these of any Python.

class Build(build_ext):
    def build_extension(self, extension):
        package = os.path.dirname(setuptools.__file__)
        assert "pip-build-env" in package
        open(package + "/where.h", "w").write("inline const char* where() { return __FILE__; }")
        os.makedirs(self.build_temp, exist_ok=True)
        extension.extra_objects = [self.build_temp + "/k.o"]
        subprocess.check_call(["nvcc", "-Xcompiler=-fPIC", "-I" + package, "-I" + sysconfig.get_path("include"),
                               "-c", os.path.abspath("../native/k.cu"), "-o", extension.extra_objects[0]])
        super().build_extension(extension)

setuptools.setup(name="fast", version="1", cmdclass={"build_ext": Build}, py_modules=[], ext_modules=[setuptools.Extension(
    "fast", ["module.c"], library_dirs=[os.environ["CUDA_HOME"] + "/lib64"], libraries=["cudart_static", "stdc++"])])
)py");
  project.write("matrix.yaml", R"(project: {name: p, source: python, version: '1'}
variants:
  - {name: v, cuda: "13.0", archs: [80-real], gpus: [A100], smoke: python -c "import fast",
     python: [/usr/bin/python3, "3.13"], python-packages: scikit-build-core}  # The example's Python, to save an install.
)");
  project.commit();
  Environment env = offline();
  env.insert(*every_fingerprint.begin());
  const Built built = project.must_build({"--install-toolkit", "--strict"}, env);
  EXPECT_THAT(built.released(),
              ElementsAre(HasSubstr("-manylinux_2_"), HasSubstr("fast-1-cp313-cp313-manylinux_2_")));
  EXPECT_EQ(built.variant.at("device_cache"), Json({{"reused", 1}, {"compiled", 1}}));
  const ProcessResult again = scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}, offline());
  EXPECT_EQ(again.output, "identical\n") << again.errors;
}

TEST_F(Wheels, SetuptoolsScmSeesTheTagFromASubfolder) {
  project.write("python/pyproject.toml",
                "[build-system]\nrequires = ['setuptools', 'setuptools-scm']\n[project]\nname = 'demo'\n"
                "dynamic = ['version']\n[tool.setuptools_scm]\nroot = '..'\n");
  project.write("matrix.yaml",
                "project: {name: p, source: python}\n"
                "variants: [{name: v, formats: [whl], build-isolation: false, local-version: cu130}]\n");
  project.commit();
  scratch.must_run({"git", "-C", "project", "tag", "v1.2.3"});
  EXPECT_THAT(project.must_build({}, offline()).released(), ElementsAre("demo-1.2.3+cu130-py3-none-any.whl"));
  unpack("demo-1.2.3+cu130-py3-none-any.whl");
  project.must_build({"--out", "project/python"}, offline());  // That folder is copied all the same.
  EXPECT_THAT(read_file(scratch / "unpacked/demo-1.2.3+cu130/demo-1.2.3+cu130.dist-info/METADATA"),
              HasSubstr("\nVersion: 1.2.3+cu130\n"));

  project.write("python/setup.py", "import no_such_module\n");
  scratch.make_empty("dist");
  EXPECT_THAT(project.build({}, offline()).messages,
              ::testing::ContainsRegex("the build for Python 3.[0-9]+ failed:\n +ModuleNotFoundError"));
}

TEST_F(Wheels, RepairBundlesNeitherTheDriverNorWhatIsRequired) {
  scratch.share_installs();
  scratch.write("empty.c", "");
  for (const std::string name :
       {"libhelper.so.1", "libcuda.so.1", "libcudart.so.13", "librmm.so", "libsite.so"})
    scratch.must_run({"gcc", "-shared", "empty.c", "-Wl,-soname," + name, "-o", name});
  const std::string here = to_text(scratch.path());
  write_wheel_script("gcc -shared -xc /dev/null -xnone -o w/d/libk.so -Wl,--no-as-needed " + here +
                         "/lib*.so* '-Wl,-rpath,$ORIGIN/../nvidia/cu13/lib:" + here +
                         "'\n"
                         "gcc -shared -xc /dev/null -o w/d/libplain.so -Wl,-rpath,/home/builder/cuda/lib",
                     "py3-none-any", "Requires-Dist: nvidia-cuda-runtime\nRequires-Dist: librmm-cu13\n");
  project.matrix("command: sh build.sh, formats: whl, external: libsite.so");
  const Built built = project.must_build({"--install-toolkit", "--strict"});
  ASSERT_THAT(built.released(), ElementsAre(HasSubstr("d-1.0-py3-none-manylinux")));
  unpack(built.released()[0]);
  EXPECT_THAT(scratch.must_run({"ls", "unpacked/d-1.0/d.libs"}),
              ::testing::MatchesRegex("libhelper-[0-9a-f]+\\.so\\.1\n"));
  EXPECT_THAT(read_file(scratch / "unpacked/d-1.0/d/libplain.so"), Not(HasSubstr("/home/builder")));

  fs::remove(scratch / "libhelper.so.1");
  scratch.must_run({"gcc", "-shared", "empty.c", "-Wl,-soname,libgone.so.2", "-o", "libhelper.so.1"});
  EXPECT_THAT(project.build().messages,
              ::testing::ContainsRegex("auditwheel could not repair it:\n.*libgone.so.2"));
  project.matrix("command: sh build.sh, formats: whl, repair: false");
  EXPECT_THAT(project.build().rules(), ::testing::IsSupersetOf({"platform-tag", "absolute-runpath"}));
}

TEST_F(Wheels, AHookSignsFilesInsideAWheelAndOtherFilesAreNotLostInSilence) {
  write_wheel_script("echo >$CUSHIP_STAGE/d-1.0.tar.txt", "py3-none-any");
  project.matrix("command: sh build.sh, formats: whl");
  EXPECT_THAT(project.build().messages,
              HasSubstr("error: only wheels are released, and the stage also has d-1.0.tar.txt"));
  const std::string accept = "accept: {rule: not-released, reason: r}";
  project.matrix(accept +
                 ", command: sh build.sh, formats: whl, before-pack: [[sh, -c, 'echo signed | tee -a "
                 "$CUSHIP_WHEELS/*/d/__init__.py']]");
  project.commit();
  EXPECT_THAT(project.must_build().rules(), ElementsAre("not-released"));
  unpack("d-1.0-py3-none-any.whl");
  EXPECT_EQ(read_file(scratch / "unpacked/d-1.0/d/__init__.py"), "signed\n");
  EXPECT_EQ(scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}).output, "identical\n");

  // Another variant's wheel of that name would replace this one.
  const std::string released = sha256_file(scratch / "dist/d-1.0-py3-none-any.whl");
  project.write(
      "other.yaml",
      "project: {name: p}\nvariants: [{name: w, command: sh build.sh, formats: whl, " + accept + "}]\n");
  EXPECT_THAT(scratch.cuship({"build", "-m", "project/other.yaml"}).errors, HasSubstr("[name-taken]"));
  EXPECT_EQ(sha256_file(scratch / "dist/d-1.0-py3-none-any.whl"), released);
}

TEST_F(Wheels, WithoutWhlAWheelStaysInItsArchive) {
  write_wheel_script("", "py3-none-any");
  project.matrix("command: sh build.sh");
  const Built built = project.must_build();
  EXPECT_THAT(built.released(), ElementsAre("p-1-v.tar.zst"));
  EXPECT_THAT(built.rules(), ElementsAre("wheel-in-archive"));
  project.matrix("command: sh build.sh, formats: [whl, zip]");
  EXPECT_THAT(project.must_build().released(), ElementsAre("p-1-v.zip", "d-1.0-py3-none-any.whl"));
  EXPECT_EQ(sha256_file(scratch / "dist/d-1.0-py3-none-any.whl"),
            sha256_file(built.workspace() / "stage/d-1.0-py3-none-any.whl"));
}

TEST_F(Wheels, EveryPythonMustGiveAWheelWithKernelsThatPassesTheSmokeTest) {
  scratch.share_installs();
  const std::string keys =
      "command: sh build.sh, repair: false, python: [/usr/bin/python3, '3.13'], python-packages: "
      "scikit-build-core";
  write_wheel_script("", "cp38-cp38-linux_x86_64");
  project.matrix(keys);
  EXPECT_THAT(project.build({"--install-toolkit"}).messages,
              HasSubstr("staged no wheel that this Python can install"));

  project.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  write_wheel_script(R"(test ! -e w/d/libk.so
sed -i "s/TAG/$(python -c 'import sys; print("cp3%d" % sys.version_info[1])')-none-linux_x86_64/" w/*/WHEEL
[ $CUSHIP_PYTHON_VERSION = 3.13 ] || nvcc -shared -Xcompiler=-fPIC k.cu -o w/d/libk.so)",
                     "TAG");
  project.matrix(keys + ", cuda: '13.0', archs: [80-real], gpus: [A100]");
  EXPECT_THAT(project.build().messages,
              HasSubstr("cp313-none-linux_x86_64.whl: error: it holds no CUDA kernel"));

  write_wheel_script("", "py3-none-any");
  project.matrix(keys + ", smoke: [python, -c, 'import d, sys; assert sys.version_info[1] != 13']");
  EXPECT_THAT(project.build().messages, HasSubstr("with Python 3.13, the smoke command"));
  project.matrix("python: '3.99'");
  EXPECT_THAT(project.build().messages, HasSubstr("Python 3.99 was not found"));
}

TEST_F(Wheels, AnAbi3WheelIsBuiltOnceAndAnyOtherOfOneNameMustBeTheSame) {
  scratch.share_installs();
  const std::string keys =
      "repair: false, build-isolation: false, python: [/usr/bin/python3, '3.13'], python-packages: "
      "scikit-build-core, ";
  use_small_backend(project, "echo \"built_by = '$CUSHIP_PYTHON_VERSION'\" > out/toy.py");
  project.matrix(keys +
                 "env: {TAG: cp39-abi3-linux_x86_64, REQUIRES: ''}, smoke: [python, -c, 'import toy; "
                 "print(\"built by\", toy.built_by)']");
  const Built built = project.must_build({"--install-toolkit"});
  EXPECT_THAT(built.messages,
              AllOf(HasSubstr("also serves Python 3.13"), Not(HasSubstr("building for Python 3.13"))));
  EXPECT_THAT(split(read_file(built.workspace() / "build.log"), "\n"),
              Contains(::testing::StartsWith("built by 3.")).Times(2));

  project.matrix(keys + "env: {TAG: py3-none-any}");
  EXPECT_THAT(project.build().messages, HasSubstr("the two differ in toy.py [wheels-differ]"));
  project.write("make.sh", "touch out/toy.py");
  EXPECT_THAT(project.must_build({"--strict"}).released(), ElementsAre("toy-1-py3-none-any.whl"));
}

TEST_F(Wheels, AnSdistIsReproducibleAndMustHoldWhatTheCompilesRead) {
  project.write("a.c", "#include \"a.h\"\n");
  project.write("a.h", "int a;\n");
  use_small_backend(project, "gcc -fPIC -c a.c; gcc -shared a.o -o out/liba.so");
  const std::string keys = "python: /usr/bin/python3, repair: false, build-isolation: false, ";
  project.matrix(keys + "formats: [whl, sdist], env: {SDIST: a.c}");
  EXPECT_THAT(project.build().messages,
              HasSubstr("lacks files that the compiles read: a.h [sdist-incomplete]"));
  project.matrix(keys + "formats: [whl, sdist], env: {SDIST: a.c a.h}");
  project.commit();
  EXPECT_THAT(project.must_build().released(), ElementsAre(HasSubstr(".whl"), "toy-1.tar.gz"));
  EXPECT_EQ(scratch.must_run({"tar", "-tf", "dist/toy-1.tar.gz"}),
            "toy-1/\ntoy-1/PKG-INFO\ntoy-1/a.c\ntoy-1/a.h\n");
  EXPECT_EQ(scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}).output, "identical\n");
  EXPECT_THAT(
      scratch.cuship({"github", "publish", "-m", "project/matrix.yaml", "--tag", "v1", "--dry-run"}).errors,
      HasSubstr("\n| toy-1.tar.gz | Source, for pip to build | | |\n"));

  // An sdist alone, from the real setuptools, which pip can then build.
  fs::remove_all(project.path());
  project.write("setup.py",
                "import setuptools\nsetuptools.setup(name='My-Toy', version='1', py_modules=['toy'])\n");
  project.write("toy.py", "");
  project.matrix("python: /usr/bin/python3, formats: sdist");
  scratch.make_empty("dist");
  EXPECT_THAT(project.must_build({"--strict"}, offline()).released(), ElementsAre("my_toy-1.tar.gz"));
  scratch.must_run({"/usr/bin/python3", "-m", "pip", "wheel", "--no-index", "--no-build-isolation",
                    "dist/my_toy-1.tar.gz"});
}

TEST(Sysroot, TheDemoComesOutFitForAnOldGlibc) {
  const Scratch scratch;
  const Project project(scratch);
  scratch.share_installs();
  fs::copy(source_root() / "examples/demo", project.path(), fs::copy_options::recursive);
  project.matrix(
      "cuda: '13.0', archs: [80-real], cmake: {DEMO_TOOLS: ON}, glibc: '2.28', smoke: [bin/demo-dot, "
      "--version]");
  project.must_build({"--install-toolkit"});
  const Json manifest = Json::parse(read_file(scratch / "dist/p-1-v.manifest.json"));
  EXPECT_EQ(manifest["variant"]["sysroot"], true);
  scratch.must_run({"tar", "-xf", "dist/p-1-v.tar.zst"});
  const std::string needs = scratch.must_run({"sh", "-c", "objdump -p bin/* lib/*.so"});
  EXPECT_THAT(needs, HasSubstr("GLIBC_2.17"));
  EXPECT_THAT(needs, Not(::testing::ContainsRegex("GLIBC_2\\.(29|3[0-9])|GLIBCXX|R(UN)?PATH +/")));

  project.write("app.c", "int main(void) { return 0; }\n");
  project.matrix("command: gcc app.c -o app, stage: app, glibc: '2.28', sysroot: false");
  EXPECT_THAT(project.build().rules(), ElementsAre("glibc-floor"));
}

}  // namespace
}  // namespace cuship::test
