// Wheels and conda packages, judged as their installers lay them out.

#include "e2e/audit_command.hpp"

namespace cuship::test {
namespace {

constexpr const char* linux_tag = "py3-none-linux_x86_64";

class AuditOfWheels : public AuditCommand {
 protected:
  /// Writes the library `path`, which imports each of `needs`. Those are made in deps/, with no code.
  void make_library(const std::string& path, const Strings& needs, const std::string& runpath = "") const {
    scratch.write("empty.c", "");
    fs::create_directories((scratch / path).parent_path());
    fs::create_directories(scratch / "deps");
    std::string flags = runpath.empty() ? "" : "-Wl,-rpath," + runpath;
    for (const std::string& name : needs) {
      if (!fs::exists(scratch / ("deps/" + name)))
        make("gcc -shared empty.c -Wl,-soname," + name + " -o deps/" + name);
      flags += " deps/" + name;
    }
    make("gcc -shared empty.c -o " + path + " -Wl,--no-as-needed " + flags);
  }

  /// Zips the folder w/ as a wheel, and returns the wheel's name.
  std::string make_wheel(const Strings& requirements = {}, const std::string& tag = linux_tag,
                         const std::string& version = "1.0") const {
    std::string metadata = "Metadata-Version: 2.1\r\nName: d\r\nVersion: " + version + "\r\n";
    for (const std::string& line : requirements) metadata += "Requires-Dist: " + line + "\r\n";
    scratch.write("w/d-1.0.dist-info/METADATA", metadata + "\r\nRequires-Dist: torch\r\n");
    scratch.write("w/d-1.0.dist-info/WHEEL",
                  "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: " + tag + "\n");
    scratch.write("w/d-1.0.dist-info/RECORD", "");
    make(to_text(program()) + " pack w -o w.zip --effort fast");
    std::string name = "d-" + version + "-" + tag + ".whl";
    fs::rename(scratch / "w.zip", scratch / name);
    return name;
  }

  Json judge(const std::string& file, int status, const std::string& option = "--verbose") const {
    Json report = audit({file, option}, status);
    Json findings = Json::array();
    for (const Json& finding : report.at("findings")) {
      if (finding.at("rule") != "no-device-code" && finding.at("rule") != "feature-level")
        findings.push_back(finding);
    }
    report["findings"] = findings;
    return report;
  }

  Json report_on(const std::string& file) const {
    return Json::parse(scratch.cuship({"audit", "--json", file}).output);
  }

  /// Whether d/ext.so loads once the real pip has installed the wheel.
  bool loads_after_pip(const std::string& wheel) const {
    scratch.make_empty("site");
    make("/usr/bin/python3 -m pip install --quiet --no-index --no-deps --target site " + wheel);
    return run({.argv = {"/usr/bin/python3", "-c", "import ctypes; ctypes.CDLL('site/d/ext.so')"},
                .folder = scratch.path()})
        .ok();
  }
};

TEST_F(AuditOfWheels, AgreesWithPipOnDataFoldersAndLinks) {
  make_library("w/d/ext.so", {"libcore.so.1"}, "$ORIGIN");
  fs::create_directories(scratch / "w/d-1.0.data/platlib/d");
  fs::copy_file(scratch / "deps/libcore.so.1", scratch / "w/d-1.0.data/platlib/d/libcore.so.1");
  EXPECT_THAT(verdicts(judge(make_wheel(), 0, "--standalone")), IsEmpty());
  EXPECT_TRUE(loads_after_pip(make_wheel()));

  fs::rename(scratch / "w/d-1.0.data/platlib/d/libcore.so.1", scratch / "w/d/libcore.so.1.0");
  fs::create_symlink("libcore.so.1.0", scratch / "w/d/libcore.so.1");
  EXPECT_THAT(verdicts(judge(make_wheel(), 1)), ElementsAre("error zip-link"));
  EXPECT_FALSE(loads_after_pip(make_wheel()));
}

TEST_F(AuditOfWheels, FollowsAScriptAndDataOutOfSitePackages) {
  make_library("w/d-1.0.data/scripts/tool.so", {"libcore.so.1"}, "$ORIGIN/../lib/python3.12/site-packages/d");
  make_library("w/d/libcore.so.1", {"libdata.so"}, "$ORIGIN");
  make_library("w/d-1.0.data/data/lib/libdata.so", {});
  EXPECT_THAT(said(judge(make_wheel(), 0), "unreachable-library"),
              ElementsAre(HasSubstr("add $ORIGIN/../../.. to the RUNPATH of d/libcore.so.1")));
}

TEST_F(AuditOfWheels, ARightRequirementAndRunpathGetNoFinding) {
  const std::tuple<Strings, std::string, Strings> cases[] = {
      {{"libcudart.so.13", "libcublasLt.so.13"},
       "cu13",
       {"nvidia-cuda-runtime>=13,<14", "NVIDIA_cublas (~=13.0)"}},
      {{"libcudart.so.13", "libcufft.so.12"},
       "cu13",
       {"cuda-toolkit[cudart, cufft]==13.*; sys_platform == 'linux'"}},
      {{"libcudart.so.12"},
       "cuda_runtime",
       {"nvidia-cuda-runtime-cu12", "nvidia-cuda-runtime; extra == 'cu13'"}},
      {{"libcublas.so.12"}, "cublas", {"nvidia-cudnn-cu12"}},
      {{"libnccl.so.2"}, "nccl", {"nvidia-nccl-cu13>=2.27"}},
      {{"libcudnn.so.9"}, "cudnn", {"nvidia-cudnn-cu12==9.*"}},
      {{"libtorch_cuda.so", "libc10.so", "libcudart.so.12"}, "none", {"torch>=2.4"}},
      {{"librmm.so"}, "none", {"librmm-cu12==25.2"}}};
  for (const auto& [needs, folder, requirements] : cases) {
    make_library("w/d/ext.so", needs, "$ORIGIN/../nvidia/" + folder + "/lib");
    EXPECT_THAT(verdicts(judge(make_wheel(requirements), 0, "--standalone")), IsEmpty()) << requirements[0];
  }
}

TEST_F(AuditOfWheels, AWrongOneIsToldWhatToRequireAndWhichRunpathToUse) {
  const std::string runpath = "add $ORIGIN/../../nvidia/cu13/lib to the RUNPATH of d/sub/ext.so";
  make_library("w/d/sub/ext.so", {"libcudart.so.13"}, "$ORIGIN/../../nvidia/cuda_runtime/lib");
  for (const char* requirement :
       {"nvidia-cuda-runtime-cu12", "cuda-toolkit[all]<13", "nvidia-cuda-runtime>=14"}) {
    EXPECT_THAT(said(judge(make_wheel({requirement}), 1, "--external=libcudart*"), "wrong-dependency"),
                ElementsAre(HasSubstr("require nvidia-cuda-runtime, and " + runpath)));
  }
  EXPECT_THAT(
      said(judge(make_wheel({"nvidia-cuda-runtime"}), 1, "--external=libcudart*"), "unreachable-library"),
      ElementsAre(HasSubstr(runpath)));

  // With no RUNPATH at all, the package's Python code may load the library first.
  make_library("w/d/sub/ext.so", {"libcudart.so.13"});
  EXPECT_THAT(verdicts(judge(make_wheel({"nvidia-cuda-runtime"}), 0)),
              ElementsAre("warning unreachable-library"));
  EXPECT_THAT(verdicts(judge(make_wheel({"nvidia-cuda-runtime"}), 0, "--external=libcudart*")), IsEmpty());

  make_library("w/d/sub/ext.so", {"libcurand.so.10", "libcudart.so.12"});
  EXPECT_THAT(said(judge(make_wheel(), 0), "missing-library"),
              Contains(HasSubstr("require nvidia-curand-cu12, and add $ORIGIN/../../nvidia/curand/lib")));
}

TEST_F(AuditOfWheels, ItsTagsArePromises) {
  scratch.write("new.c",
                "int getentropy(void*, unsigned long);\nint f(void* p) { return getentropy(p, 1); }\n");
  fs::create_directories(scratch / "w/d");
  make("gcc -shared -fPIC new.c -o w/d/ext.cpython-311-x86_64-linux-gnu.so");  // It needs glibc 2.25.
  const std::pair<const char*, const char*> broken[] = {
      {"cp311-cp311-manylinux_2_28_x86_64.manylinux2014_x86_64", "error glibc-floor"},
      {"cp311-cp311-musllinux_1_2_x86_64", "error platform-tag"},
      {"cp311-cp311-win_amd64", "error platform-tag"},
      {"cp311-cp311-manylinux_2_28_aarch64", "error platform-tag"},
      {"cp311-none-any", "error platform-tag"},
      {"cp312-cp312-linux_x86_64", "error python-tag"}};
  for (const auto& [tag, verdict] : broken)
    EXPECT_THAT(verdicts(judge(make_wheel({}, tag), 1)), Contains(verdict)) << tag;
  EXPECT_THAT(verdicts(judge(make_wheel({}, "cp311-abi3-linux_x86_64"), 1)), ElementsAre("error python-tag"));
  EXPECT_THAT(verdicts(judge(make_wheel({}, "py3-none-linux_x86_64"), 0)), ElementsAre("warning python-tag"));
  const std::string right = make_wheel({}, "cp311-cp311-manylinux_2_28_x86_64");
  EXPECT_THAT(verdicts(judge(right, 0)), IsEmpty());
  EXPECT_THAT(verdicts(judge(right, 1, "--glibc=2.27")), ElementsAre("error platform-tag"));
}

TEST_F(AuditOfWheels, ItsLocalVersionNamesTheToolkit) {
  write_kernel("k");
  fs::create_directories(scratch / "w/d");
  make(to_text(cuda_12_4() / "bin/nvcc") + " -shared -Xcompiler -fPIC -arch=sm_80 k.cu -o w/d/ext.so");
  for (const char* version : {"1.0+cu124", "1.0+cu12torch2.5", "1.0+pt25cuda12.4", "1.0+g1234"})
    EXPECT_THAT(verdicts(judge(make_wheel({}, linux_tag, version), 0)), IsEmpty()) << version;
  EXPECT_THAT(verdicts(judge(make_wheel({}, linux_tag, "1.0+cu121"), 0)),
              ElementsAre("warning local-version"));
  EXPECT_THAT(said(judge(make_wheel({}, linux_tag, "1.0+cu130"), 1), "local-version"),
              ElementsAre(HasSubstr("names CUDA 13.0, and d/ext.so was built with CUDA 12.4")));
}

TEST_F(AuditOfWheels, OneThatPypiWouldRefuseGetsAWarning) {
  fs::create_directories(scratch / "w/d");
  make("dd if=/dev/urandom of=w/d/weights bs=1M count=100");
  EXPECT_THAT(verdicts(judge(make_wheel(), 0)), ElementsAre("warning wheel-size"));
}

TEST_F(AuditOfWheels, ACondaPackageIsHeldToWhatItDependsOn) {
  make_library("c/lib/python3.12/site-packages/d/ext.so", {"libcublas.so.12", "libpng16.so.16"},
               "$ORIGIN/../../..");
  const auto verdicts_with = [&](const Strings& depends, const std::string& subdir, int status) {
    scratch.write("c/info/index.json", Json{{"name", "d"}, {"subdir", subdir}, {"depends", depends}}.dump());
    make(to_text(program()) + " pack c -o d.tar.gz");
    return verdicts(judge("d.tar.gz", status));
  };
  EXPECT_THAT(verdicts_with({"libcublas >=12.4.5.8,<13.0a0", "libpng16 1.6.* h0"}, "linux-64", 0), IsEmpty());
  EXPECT_THAT(verdicts_with({"libcublas >=13.0,<14.0a0"}, "win-64", 1),
              ElementsAre("warning missing-library", "error wrong-dependency", "error platform-tag"));
}

TEST_F(AuditOfWheels, AnAbi3TagIsHeldToTheImports) {
  const auto verdict = [&](const std::string& calls, const std::string& tag, const std::string& more = "") {
    scratch.write("m.c", "void* " + calls + "();\nvoid* PyInit_m(void) { return " + calls + "(); }\n");
    scratch.make_empty("w/d");
    make("gcc -shared -fPIC m.c -o w/d/m.abi3.so -Wl,--no-as-needed " + more);
    return join(said(report_on(make_wheel({"torch==2.9.*"}, tag + "-linux_x86_64")), "not-abi3"), "");
  };
  EXPECT_EQ(verdict("PyModule_Create2", "cp39-abi3"), "");
  EXPECT_THAT(verdict("_PyObject_GetDictPtr", "cp39-abi3"),
              HasSubstr("outside Python's stable ABI: _PyObject_GetDictPtr"));
  EXPECT_EQ(verdict("_PyObject_GetDictPtr", "cp312-cp312"), "");
  EXPECT_THAT(verdict("PyObject_GetBuffer", "cp39-abi3"), HasSubstr("stable only from Python 3.11 on"));
  EXPECT_EQ(verdict("PyObject_GetBuffer", "cp311-abi3"), "");
  make_library("unused.so", {"libtorch_python.so"});
  EXPECT_THAT(verdict("PyModule_Create2", "cp39-abi3", "deps/libtorch_python.so"),
              HasSubstr("needs libtorch_python.so"));
}

TEST_F(AuditOfWheels, ATorchLabelAndRequirementAreHeldToEachOtherAndToTheCalls) {
  make_library("unused.so", {"libc10.so"});
  scratch.write("m.cpp",
                "#include <string>\nnamespace c10 { void fail(const std::string&); }\nvoid go(std::string& "
                "s) { c10::fail(s); }\n");
  scratch.make_empty("w/d");
  make("g++ -shared -fPIC m.cpp -o w/d/m.so -Wl,--no-as-needed deps/libc10.so");
  const auto verdict = [&](const std::string& label, const Strings& requirements) {
    Strings found = verdicts(report_on(make_wheel(requirements, linux_tag, "1.0" + label)));
    std::erase_if(found, [](const std::string& one) { return !contains(one, " torch-"); });
    return join(found, ", ");
  };
  EXPECT_EQ(verdict("", {"torch>=2.4"}), "warning torch-unpinned");
  EXPECT_EQ(verdict("", {"torch==2.9.*; extra == 'gpu'"}), "warning torch-unpinned");
  EXPECT_EQ(verdict("+cu130torch2.9cxx11abiTRUE", {"torch>=2.9", "torch<2.10"}), "");
  EXPECT_EQ(verdict("+pt210cu128", {"torch==2.10.0"}), "");
  EXPECT_EQ(verdict("", {"torch==2.9.1; python_version < '3.14'", "torch==2.10.0; python_version >= '3.14'"}),
            "");
  EXPECT_EQ(verdict("+pt29cu128", {"torch==2.10.*"}), "error torch-label");
  EXPECT_EQ(verdict("+torch2.9cxx11abiFALSE", {"torch==2.9.*"}), "error torch-label");
  make("g++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 m.cpp -o w/d/m.so -Wl,--no-as-needed deps/libc10.so");
  EXPECT_EQ(verdict("+torch2.9cxx11abiTRUE", {"torch==2.9.*"}), "error torch-label");
}

}  // namespace
}  // namespace cuship::test
