// Each shipped module is matched to the compile that made it, and that compile is searched as it was.

#include "e2e/audit_command.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class SeenCompiles : public AuditCommand {
 protected:
  /// A kernel whose code changes at 900, on line 2, where `condition` holds.
  static std::string gated(const std::string& name, const std::string& condition = "1") {
    return "__global__ void " + name + "(int* p) {\n#if __CUDA_ARCH__ >= 900 && " + condition +
           "\n*p = 2;\n#endif\n}\n";
  }
  static std::string plain(const std::string& name, int value = 1) {
    return "__global__ void " + name + "(int* p) { *p = " + std::to_string(value) + "; }\n";
  }

  /// In `script`, $CC compiles for compute_80, and the library is to be $OUT.
  Built build(const std::string& script, const std::string& keys = "gpus: [H100]") const {
    project.write("build.sh",
                  "set -e\nCC='nvcc -arch=compute_80 -Xcompiler=-fPIC'\nOUT=$CUSHIP_STAGE/libk.so\nmkdir -p "
                  "$CUSHIP_STAGE\n" +
                      script);
    project.matrix("cuda: host, archs: [80-virtual], compress-mode: none, command: [sh, build.sh], " + keys);
    return project.build();
  }

  Project project{scratch};
};

TEST_F(SeenCompiles, AreSearchedWithTheirOwnVariablesAndTextWhateverTheirNames) {
  project.write("conftest.cu", gated("named"));
  project.write("variable.cu", gated("variable", "defined(FAST)"));
  project.write("gated.in", gated("rewritten"));
  const Built built = build(R"($CC -c conftest.cu
NVCC_APPEND_FLAGS="$NVCC_APPEND_FLAGS -DFAST" $CC -c variable.cu
mkdir gone; cp gated.in gone/made.cu; (cd gone; $CC -c made.cu -o ../made.o); rm -r gone
g++ -shared *.o -o $OUT -L$CUDA_HOME/lib64 -lcudart_static)");
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(said(built.variant, "gate-crossed"),
              ElementsAre(AllOf(HasSubstr("conftest.cu:2"), HasSubstr("variable.cu:2"),
                                HasSubstr("gone/made.cu:2"))));
}

TEST_F(SeenCompiles, PassInEveryFormAndAnAuditOfTheArchiveAgrees) {
  project.write("linked.in", plain("linked"));
  project.write("part.cu", "__global__ void part() { part<<<1, 1>>>(); }\n");  // It needs NVIDIA's cudadevrt.
  project.write("loose.cu", plain("loose"));
  project.write("unshipped.cu", gated("unshipped"));
  const Built built = build(R"($CC -dc part.cu
cp linked.in linked.cu; $CC -rdc=true -shared linked.cu part.o -o $OUT; rm linked.cu
$CC -ptx loose.cu -odir $CUSHIP_STAGE
$CC -c unshipped.cu)");
  ASSERT_EQ(built.status, 0) << built.messages;
  const Json report = audit({"dist/p-1-v.tar.zst", "--strict"}, 0);
  EXPECT_THAT(statuses(report), Contains("9.0 jit"));
  EXPECT_EQ(report["gpus"], built.manifest(scratch)["coverage"]["gpus"]);

  scratch.must_run(
      {"sh", "-c", "zstd -dc dist/p-1-v.tar.zst | zstd -1 > other && mv other dist/p-1-v.tar.zst"});
  EXPECT_THAT(verdicts(audit({"dist/p-1-v.tar.zst", "--gpus", "H100"}, 0)),
              Contains("warning feature-level"));
}

TEST_F(SeenCompiles, AModuleFromAnyOtherCompileIsUnknownOnOlderCode) {
  // The old object differs from the new one only in a constant.
  project.write("k.cu", "static " + plain("k", 111111) + "void* old_one = (void*)k;");
  scratch.must_run({"nvcc", "-arch=compute_80", "-Xcompiler=-fPIC", "-compress-mode=none", "-c",
                    "project/k.cu", "-o", "project/old.a"});
  project.write("k.cu", "static " + plain("k", 222222) + "void* new_one = (void*)k;");
  const std::string script = "cp old.a old.o; $CC -shared k.cu old.o -o $OUT";
  const Built built = build(script, "gpus: [A100, H100]");
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(said(built.variant, "gates-incomplete"),
              ElementsAre(AllOf(HasSubstr("on 9.0"), HasSubstr("did not see it"))));

  const Built accepted = build(script, "gpus: [A100, H100], accept: [{rule: gates-incomplete, reason: r}]");
  ASSERT_EQ(accepted.status, 0) << accepted.messages;
  EXPECT_THAT(statuses(accepted.manifest(scratch)["coverage"]),
              AllOf(Contains("8.0 jit"), Contains("9.0 unknown")));

  EXPECT_THAT(build("g++ -shared old.a -o $OUT -L$CUDA_HOME/lib64 -lcudart_static", "gpus: [A100]").rules(),
              ElementsAre("nothing-compiled"));
}

TEST_F(SeenCompiles, TheTrialCompileOfACmakeBuildIsNoneOfThem) {
  project.write("k.cu", plain("k"));
  scratch.must_run({"nvcc", "-arch=compute_80", "-fatbin", "project/k.cu", "-o", "project/k.fatbin"});
  project.cmake("NONE",
                "add_custom_command(OUTPUT got.fatbin COMMAND cp ${CMAKE_SOURCE_DIR}/k.fatbin got.fatbin)\n"
                "add_custom_target(get ALL DEPENDS got.fatbin)");
  project.matrix(
      "cuda: host, archs: [80-virtual], stage: got.fatbin, accept: {rule: pin-changed, reason: r}");
  EXPECT_THAT(project.build().rules(), Contains("nothing-compiled"));
}

TEST_F(SeenCompiles, ASearchThatFailsMakesOnlyItsGpuUnknown) {
  project.write("k.cu", "#if __CUDA_ARCH__ >= 900\n#include \"absent.h\"\n#endif\n" + plain("k"));
  const Built built = build("$CC -shared k.cu -o $OUT", "gpus: [L4, H100]");
  EXPECT_EQ(built.status, 1);
  EXPECT_THAT(said(built.variant, "gates-incomplete"),
              ElementsAre(AllOf(HasSubstr("on 9.0"), HasSubstr("k.cu"), HasSubstr("absent.h"))));
}

}  // namespace
}  // namespace cuship::test
