// Whether real files will load, and what they are packed in.

#include "e2e/audit_command.hpp"

namespace cuship::test {
namespace {

class AuditOfLoading : public AuditCommand {
 protected:
  /// The verdicts on files that hold no device code.
  Strings loading_verdicts(const Strings& arguments, int status) const {
    Strings all = verdicts(audit(arguments, status));
    std::erase(all, "warning no-device-code");
    return all;
  }

  void make_library(const std::string& name, const std::string& source, const std::string& flags = "") const {
    scratch.write("library.c", source + "\n");
    make("gcc -shared -fPIC library.c -Wl,-soname," + name + " -o rel/lib/" + name + " " + flags);
  }
};

TEST_F(AuditOfLoading, AMissingDeviceLinkFailsEvenInAnExtension) {
  write_kernel("k");
  scratch.write("init.c", "void* PyModule_Create2();\nvoid* PyInit_k(void) { return PyModule_Create2(); }\n");
  make("nvcc -dc -Xcompiler -fPIC -arch=sm_80 k.cu init.c");
  make("nvcc -shared --no-device-link k.o init.o -o k.so");
  EXPECT_THAT(verdicts(audit({"k.so", "--gpus", "A100"}, 1)), ElementsAre("error no-device-link"));
  make("nvcc -shared -arch=sm_80 k.o init.o -o k.so");
  EXPECT_THAT(verdicts(audit({"k.so", "--gpus", "A100"}, 0)), IsEmpty());
}

TEST_F(AuditOfLoading, AnUndefinedSymbolIsAnErrorOnlyWhereNoHostCanHaveIt) {
  make_library("libk.so",
               "int helper(void); double cos(double);\nint run(double x) { return helper() + cos(x); }");
  EXPECT_THAT(loading_verdicts({"rel"}, 0), ElementsAre("warning undefined-symbol"));

  const auto make_program = [&](const std::string& more) {
    scratch.write("main.c", "int run(double);\nint main(void) { return run(0); }\n" + more);
    make(
        "gcc main.c rel/lib/libk.so -Wl,--allow-shlib-undefined,-rpath,$ORIGIN/lib,--no-as-needed -lm -o "
        "rel/app");
    return run({.argv = {to_text(scratch / "rel/app")}}).exit_code;
  };
  ASSERT_EQ(make_program(""), 127);
  EXPECT_THAT(said(audit({"rel"}, 1), "undefined-symbol"),
              ElementsAre(HasSubstr("libk.so needs helper, which")));
  ASSERT_EQ(make_program("int helper(void) { return -1; }\n"), 0);
  EXPECT_THAT(loading_verdicts({"rel"}, 0), IsEmpty());
}

TEST_F(AuditOfLoading, ADeclaredLibraryMayDefineAnySymbol) {
  make_library("libtorch.so", "int other(void) { return 0; }");
  make_library("libk.so", "int helper(void);\nint run(void) { return helper(); }",
               "-Wl,--no-as-needed rel/lib/libtorch.so");
  fs::remove(scratch / "rel/lib/libtorch.so");
  EXPECT_THAT(loading_verdicts({"rel", "--external", "libtorch.so"}, 0), IsEmpty());
}

TEST_F(AuditOfLoading, NamesEachPartThatCudnnLacks) {
  // Stand-ins, since cuDNN takes a gigabyte: they have its versions, and name its parts as it does.
  const auto make_part = [&](const std::string& stem, const std::string& opens) {
    scratch.write("versions", stem + ".so.9 { global: *; };\n");
    make_library(stem + ".so.9", "const char* parts[] = {" + opens + "};",
                 "-Wl,--version-script=versions,-rpath,$ORIGIN");
  };
  make_part("libcudnn", R"("libcudnn_graph.so", "libcudnn_adv.so")");
  EXPECT_THAT(loading_verdicts({"rel"}, 1), ElementsAre("error missing-library"));
  make_part("libcudnn_graph", R"("libcudnn_heuristic.so")");
  EXPECT_THAT(said(audit({"rel"}, 1), "missing-part"),
              ElementsAre(HasSubstr("libcudnn_adv, libcudnn_heuristic at")));
  for (const char* stem : {"libcudnn_adv", "libcudnn_heuristic"}) make_part(stem, "0");
  EXPECT_THAT(loading_verdicts({"rel"}, 0), IsEmpty());
}

TEST_F(AuditOfLoading, WarnsOfAnExecutableStackAndOfCopies) {
  make_library("libk.so", "char table[300000] = {1};", "-Wl,-z,execstack");
  EXPECT_THAT(loading_verdicts({"rel"}, 0), ElementsAre("warning executable-stack"));
  make_library("libk.so", "char table[300000] = {1};");
  fs::create_symlink("libk.so", scratch / "rel/lib/libk.so.1");
  EXPECT_THAT(loading_verdicts({"rel"}, 0), IsEmpty());
  make("tar --dereference --hard-dereference -cf flat.tar rel");
  EXPECT_THAT(said(audit({"flat.tar"}, 0), "duplicate-files"), ElementsAre(HasSubstr("stored 2 times")));
}

TEST_F(AuditOfLoading, FindsTheBuildMachinesPathsInCmakeAndPkgConfigFiles) {
  make_library("libk.so", "int k;");
  scratch.write(
      "rel/lib/pkgconfig/good.pc",
      "# Made in /home/ci\nprefix=${pcfiledir}/../..\nURL: https://example.com/k\nLibs: -L${prefix}/lib\n");
  scratch.write(
      "rel/lib/cmake/k/good.cmake",
      "if(_IMPORT_PREFIX STREQUAL \"/\")\nset(A \"${_IMPORT_PREFIX}/lib/libk.so;/usr/lib/libz.so\")\n");
  EXPECT_THAT(loading_verdicts({"rel"}, 0), IsEmpty());
  scratch.write("rel/lib/pkgconfig/k.pc", "Cflags: -I/home/ci/k/include\n");
  scratch.write("rel/lib/cmake/k/kTargets.cmake",
                "set(LIBRARIES \"m;/usr/local/cuda-13.0/lib64/libcudart.so\")\n");
  EXPECT_THAT(
      said(audit({"rel"}, 0), "build-path"),
      ElementsAre(HasSubstr("/usr/local/cuda-13.0/lib64/libcudart.so"), HasSubstr("/home/ci/k/include")));
}

TEST_F(AuditOfLoading, KnowsPackagesByTheirContent) {
  write_kernel("k");
  make(
      "nvcc -shared -Xcompiler -fPIC -arch=sm_80 -cudart shared -Xlinker -rpath=$ORIGIN k.cu -o "
      "rel/lib/libk.so");
  scratch.write("rel/info/index.json", R"({"name": "k", "depends": ["cuda-cudart"]})");
  make("tar -cjf conda.tar.bz2 -C rel info lib");
  make("tar --zstd -cf pkg-k.tar.zst -C rel lib");
  make("tar --zstd -cf info-k.tar.zst -C rel info");
  scratch.write("metadata.json", R"({"conda_pkg_format_version": 2})");
  make("bsdtar --format zip -cf conda.download metadata.json pkg-k.tar.zst info-k.tar.zst");
  fs::remove_all(scratch / "rel/info");
  make("tar -czf plain.bin -C rel lib");
  scratch.write("rel/DEBIAN/control",
                "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: k\nDescription: k\n");
  make("dpkg-deb --build rel debian.download");

  // An installer brings the CUDA runtime, and a plain archive has to.
  for (const char* name : {"conda.tar.bz2", "conda.download", "debian.download"}) {
    const Json report = audit({name, "--gpus", "A100"}, 0);
    EXPECT_THAT(statuses(report), ElementsAre("8.0 native")) << name;
    EXPECT_EQ(verdicts(report), contains(name, "conda") ? Strings{} : Strings{"warning missing-library"})
        << name;
  }
  make("tar -cf outer.tar plain.bin");
  EXPECT_THAT(verdicts(audit({"outer.tar", "--gpus", "A100"}, 1)), ElementsAre("error missing-library"));
}

TEST_F(AuditOfLoading, AGpuNeedsACpuThatItCanBeInAndTheNamedToolkitIsChecked) {
  write_kernel("k");
  make("nvcc -c -gencode arch=compute_87,code=[sm_87,compute_87] k.cu");
  const bool on_arm = contains(scratch.must_run({"uname", "-m"}), "aarch64");
  EXPECT_THAT(statuses(audit({"k.o", "--gpus", "Orin"}, on_arm ? 0 : 1)),
              ElementsAre(on_arm ? "8.7 native" : "8.7 none"));
  EXPECT_THAT(said(audit({"k.o", "--cuda", "12.1"}, 0), "toolkit-mismatch"),
              ElementsAre(HasSubstr("CUDA 13.")));
}

}  // namespace
}  // namespace cuship::test
