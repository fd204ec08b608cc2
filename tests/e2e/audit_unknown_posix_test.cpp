// Device code that is not in an ordinary fatbin, or that does nothing.

#include "e2e/audit_command.hpp"

namespace cuship::test {
namespace {

class AuditOfUnusualCode : public AuditCommand {
 protected:
  /// Makes FILE.o, which holds the file as data.
  void embed(const std::string& file) const {
    scratch.write("data.s", ".section .rodata\n.balign 8\n.incbin \"" + file +
                                "\"\n.byte 0\n.section .note.GNU-stack,\"\",@progbits\n");
    make("as data.s -o " + file + ".o");
  }
};

TEST_F(AuditOfUnusualCode, CodeThatTheProgramLoadsItselfLeavesAGapUnknown) {
  write_kernel("common");
  write_kernel("hopper");
  make("nvcc -c -Xcompiler -fPIC -gencode arch=compute_80,code=[sm_80,sm_90] common.cu");
  for (const std::string kind : {"cubin", "ptx", "fatbin"}) {
    SCOPED_TRACE(kind);
    make("nvcc -arch=sm_90 -" + kind + " hopper.cu");
    embed("hopper." + kind);
    make("nvcc -shared common.o hopper." + kind + ".o -o rel/lib/libk.so");
    const Json report = audit({"rel", "--gpus", "A100,H100", "--gates", "800"}, 1);
    EXPECT_THAT(statuses(report), ElementsAre("8.0 unknown", kind == "ptx" ? "9.0 jit" : "9.0 native"));
    EXPECT_THAT(verdicts(report), ElementsAre("error loaded-code"));
    EXPECT_THAT(said(report, "loaded-code"), ElementsAre(HasSubstr("hopper")));
  }
  make("nvcc -shared common.o -o rel/lib/libk.so");
  scratch.write("rel/hopper.ptx", "// " + std::string(3000, 'x') + "\n" + read_file(scratch / "hopper.ptx"));
  EXPECT_THAT(statuses(audit({"rel", "--gpus", "A100,H100"}, 1)), ElementsAre("8.0 unknown", "9.0 jit"));
  EXPECT_THAT(said(audit({"rel"}, 0), "loaded-code"), Contains(HasSubstr("8.0, 8.6, 8.9")));
}

TEST_F(AuditOfUnusualCode, KernelsThatAreNamedAfterTheirGpusAreOneAndTheRestMakeOneFinding) {
  Strings objects;
  for (const std::string name : {"scale_sm80", "scale_sm90", "copy_sm90", "sum_sm90"}) {
    const std::string target = "sm_" + name.substr(name.size() - 2);
    scratch.write("x.ptx", ".version 8.0\n.target " + target + "\n.address_size 64\n.visible .entry " + name +
                               "() { ret; }\n");
    make("ptxas -arch=" + target + " x.ptx -o " + name);
    embed(name);
    objects.push_back(name + ".o");
  }
  make("gcc -shared " + join(objects, " ") + " -o rel/lib/libk.so");
  const Json report = audit({"rel", "--gpus", "A100,H100"}, 1);
  EXPECT_THAT(statuses(report), ElementsAre("8.0 unknown", "9.0 native"));
  EXPECT_THAT(said(report, "loaded-code"), ElementsAre(HasSubstr("unknown: copy_sm90, sum_sm90 |")));
}

TEST_F(AuditOfUnusualCode, AnUnknownKindOfImageIsNeitherNativeNorUnableToRun) {
  write_kernel("k");
  make("nvcc -fatbin -gencode arch=compute_100,code=sm_100 k.cu");
  std::string bytes = read_file(scratch / "k.fatbin");
  bytes.at(16) = '\x40';  // The first image's kind.
  scratch.write("k.fatbin", bytes);
  const Json report = audit({"k.fatbin", "--gpus", "A100,B200"}, 1);
  EXPECT_THAT(statuses(report), ElementsAre("8.0 unknown", "10.0 unknown"));
  EXPECT_THAT(verdicts(report),
              ElementsAre("error image-unknown", "error image-unknown", "warning image-unknown"));
  audit({"k.fatbin"}, 0);
}

TEST_F(AuditOfUnusualCode, NoDriverIsKnownToRunPtxFromBeyondTheTables) {
  scratch.write("k.ptx", ".version 99.5\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n");
  const Json report = audit({"k.ptx", "--gpus", "A100", "--driver", "900"}, 1);
  EXPECT_THAT(statuses(report), ElementsAre("8.0 unknown"));
  EXPECT_THAT(said(report, "image-unknown"), ElementsAre(HasSubstr("newer than cuship's tables")));
}

TEST_F(AuditOfUnusualCode, AListThatTheCompileCommandsDoNotHaveIsUnchecked) {
  write_kernel("k");
  scratch.write("m.yaml",
                "project: {name: p}\nvariants: [{name: v, cuda: host, archs: [80-real], gpus: A100}]");
  const auto table = [&](const std::string& arch) {
    const Json command = {
        {"directory", to_text(scratch.path())},
        {"file", "k.cu"},
        {"command", "nvcc -gencode arch=compute_" + arch + ",code=sm_" + arch + " -c k.cu -o k.o"}};
    scratch.write("compile_commands.json", Json::array({command}).dump());
    return scratch.cuship({"audit", "-m", "m.yaml", "--compile-commands", "."}).output;
  };
  EXPECT_THAT(table("90"), HasSubstr("native, unchecked"));
  EXPECT_THAT(table("80"), AllOf(HasSubstr("native"), Not(HasSubstr("unchecked"))));
}

TEST_F(AuditOfUnusualCode, KernelsThatAreCompiledAtRunTimeAreUnknown) {
  scratch.write("jit.c", "int nvrtcCompileProgram();\nint build(void) { return nvrtcCompileProgram(); }\n");
  scratch.write("nvrtc.c", "int nvrtcCompileProgram() { return 0; }\n");
  make("gcc -shared -fPIC nvrtc.c -Wl,-soname,libnvrtc.so.13 -o libnvrtc.so");
  make("gcc -shared -fPIC jit.c libnvrtc.so -o rel/lib/libjit.so");
  const Json report = audit({"rel", "--external", "libnvrtc*", "--gpus", "T4,H100"}, 1);
  EXPECT_THAT(statuses(report), ElementsAre("7.5 unknown", "9.0 unknown"));
  EXPECT_THAT(verdicts(report), ElementsAre("error run-time-code"));
}

TEST_F(AuditOfUnusualCode, AmdCodeIsListedAndKeepsNoPromise) {
  scratch.write("k.hip",
                "struct dim3 { unsigned x, y, z; };\n"
                "extern \"C\" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);\n"
                "extern \"C\" __attribute__((global)) void k(float* p) { *p = 1; }\n");
  make(
      "clang++ -x hip -nogpuinc -nogpulib --offload-arch=gfx1030 --offload-arch=gfx906 -fPIC -c k.hip -o "
      "k.o");
  make("g++ -shared k.o -o rel/lib/libhip-backend.so");
  const Json report = audit({"rel"}, 0);
  EXPECT_EQ(report["files"][0]["amd_targets"], Json({"gfx1030", "gfx906"}));
  EXPECT_THAT(statuses(report), ::testing::Each(HasSubstr("unknown")));
  EXPECT_THAT(verdicts(audit({"rel", "--gpus", "A100"}, 1)), Contains("error no-device-code"));
}

TEST_F(AuditOfUnusualCode, TrapsAreCountedAndFailOnlyWithNoRealKernel) {
  scratch.write("stub.cu",
                "__global__ void stub(int* p) {\n#if __CUDA_ARCH__ < 800\n__trap();\n#endif\n*p = 1; }\n");
  write_kernel("real");
  make("nvcc -c -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 stub.cu real.cu");
  const Json alone = audit({"stub.o", "--gpus", "T4,A100"}, 1);
  EXPECT_THAT(statuses(alone), ElementsAre("7.5 none", "8.0 native"));
  EXPECT_THAT(verdicts(alone), ElementsAre("error trap-kernel"));

  make("ar rc libk.a stub.o real.o");
  const Json mixed = audit({"libk.a", "--gpus", "T4,A100", "--strict"}, 0);
  EXPECT_THAT(said(mixed, "trap-kernel"), ElementsAre(HasSubstr("1 of 2 kernels")));
  EXPECT_EQ(mixed["gpus"][0]["trap_kernels"], 1);
  EXPECT_EQ(mixed["gpus"][1]["trap_kernels"], 0);
}

TEST_F(AuditOfUnusualCode, OnlyItsContentMakesALibraryNvidias) {
  write_kernel("common");
  write_kernel("hopper");
  make("nvcc -c -Xcompiler -fPIC -arch=sm_80 common.cu");
  make("nvcc -c -Xcompiler -fPIC -arch=sm_90 hopper.cu");
  for (const std::string name : {"libnccl.so.2", "libcudnn_frontend.so", "libcublas.so.13"}) {
    make("nvcc -shared common.o hopper.o -Xlinker -soname=" + name + " -o " + name);
    EXPECT_EQ(audit({name, "--gpus", "A100"}, 1)["files"][0]["vendor"], false) << name;
  }
  // NVIDIA gives each symbol a version that is named after the library, and a wheel's repair renames the
  // rest.
  scratch.write("versions", "libcublas.so.13 { global: *; };\n");
  make(
      "nvcc -shared common.o hopper.o -Xlinker -soname=libblas-1a2b.so,--version-script=versions -o "
      "renamed.so");
  EXPECT_EQ(audit({"renamed.so", "--gpus", "A100"}, 0)["files"][0]["vendor"], true);
}

}  // namespace
}  // namespace cuship::test
