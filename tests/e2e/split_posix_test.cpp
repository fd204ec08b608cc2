// One build, split by GPU generation.

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Split : public ::testing::Test {
 protected:
  void SetUp() override { project.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n"); }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(Split, EachPartIsSignedAuditedTriedListedAndReproducible) {
  project.write("build.sh", R"(set -e; S=$CUSHIP_STAGE; mkdir -p $S/lib $S/include; touch $S/include/k.h
nvcc -c -Xcompiler=-fPIC $NVCC_GENCODE k.cu
gcc -shared k.o -L$CUDA_HOME/lib64 -L$CUDA_HOME/lib -lcudart -Wl,-rpath,'$ORIGIN' -o $S/lib/libk.so.1; ln -s libk.so.1 $S/lib/libk.so
)");
  project.write(
      "sign.sh",
      "cd $CUSHIP_STAGE; sha256sum lib/libk.so.1 >lib/libk.so.1.sha256; echo \"$CUSHIP_PART\" >part");
  const std::string tried = to_text(scratch / "tried");
  const std::string smoke = to_text(scratch.script(
      "smoke.sh",
      "set -e; sha256sum -c lib/*.sha256; ls lib/libcudart.so.*; echo \"$(cat part):$CUDA_VISIBLE_DEVICES\" "
      ">>" +
          tried + "\n! grep -qx \"$(tail -n 1 " + tried + ")\" " + to_text(scratch.write("failing", ""))));
  project.matrix(
      "cuda: host, archs: [80-real, 90], gpus: [A100, H100, B200], split: generations, command: [sh, "
      "build.sh], "
      "bundle-runtime: companion, archives: {name: dev, files: include}, before-pack: [[sh, sign.sh]], "
      "after-pack: [[sh, -c, 'for f in $CUSHIP_ARCHIVES; do echo signed >$f.sig; done']], smoke: [" +
      smoke + "]");
  project.commit();
  // This machine is made to have an H100.
  scratch.script("bin/nvidia-smi", "echo '9.0, 580.178.04, NVIDIA H100'");
  const Environment with_gpu = {{"PATH", to_text(scratch / "bin") + ":" + get_env("PATH").value()}};

  const Built built = project.must_build({"--strict"}, with_gpu);
  EXPECT_THAT(built.released(),
              ElementsAre("p-1-v.tar.zst", "p-1-v-runtime.tar.zst", "p-1-v-dev.tar.zst",
                          "p-1-v-ampere.tar.zst", "p-1-v-hopper.tar.zst", "p-1-v-blackwell.tar.zst"));
  const std::string planned = scratch.cuship({"plan", "-m", "project/matrix.yaml"}).output;
  for (const std::string& name : built.released()) {
    EXPECT_THAT(planned, HasSubstr("dist/" + name));
    EXPECT_TRUE(fs::exists(scratch / ("dist/" + name + ".sig")));
  }
  EXPECT_EQ(read_file(tried), ":\n:-1\nampere:-1\nhopper:\nblackwell:-1\n");
  EXPECT_EQ(images_in(scratch, "dist/p-1-v.tar.zst"), "sm_80 sm_90 compute_90");
  EXPECT_EQ(images_in(scratch, "dist/p-1-v-ampere.tar.zst"), "sm_80");
  EXPECT_EQ(images_in(scratch, "dist/p-1-v-hopper.tar.zst"), "sm_90");
  EXPECT_EQ(images_in(scratch, "dist/p-1-v-blackwell.tar.zst"), "compute_90");
  EXPECT_THAT(scratch.must_run({"tar", "-tf", "dist/p-1-v-hopper.tar.zst"}),
              AllOf(HasSubstr("libk.so\n"), Not(HasSubstr("k.h"))));

  const Json manifest = built.manifest(scratch);
  EXPECT_EQ(manifest["archives"][3]["part"], "ampere");
  EXPECT_EQ(manifest["parts"][0]["gpus"], Json({"8.0", "8.6"}));
  EXPECT_EQ(manifest["parts"][2]["coverage"]["gpus"][0]["status"], "jit");
  scratch.must_run({"/usr/bin/python3", "-m", "jsonschema", "-i", "dist/p-1-v.manifest.json",
                    to_text(source_root() / "schemas/manifest.schema.json")});
  EXPECT_TRUE(scratch.cuship({"verify", "dist/p-1-v.manifest.json"}).ok());
  // B200 runs older code, which passes only if the thinned module is still matched to its compile.
  const ProcessResult audited = scratch.cuship({"audit", "dist/p-1-v-blackwell.tar.zst", "--strict"});
  EXPECT_TRUE(audited.ok()) << audited.errors;
  EXPECT_EQ(scratch.cuship({"audit", "dist/p-1-v-blackwell.tar.zst", "--gpus", "A100"}).exit_code, 1);
  EXPECT_THAT(scratch.cuship({"audit", "dist/p-1-v-hopper.tar.zst", "dist/p-1-v.tar.zst"}).errors,
              HasSubstr("--each"));
  const ProcessResult notes =
      scratch.cuship({"github", "publish", "-m", "project/matrix.yaml", "--tag", "v1", "--dry-run"});
  EXPECT_THAT(notes.errors,
              ::testing::ContainsRegex("hopper.tar.zst<br>[^|]*runtime.tar.zst . Linux x64, CUDA 13.0, glibc "
                                       "2.[0-9.]+ or later . 9.0 [^|<]*. 580 or later"));
  EXPECT_EQ(scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}).output, "identical\n");

  scratch.write("failing", "blackwell:-1\n");
  EXPECT_THAT(project.build({}, with_gpu).messages,
              HasSubstr("error: in the part 'blackwell', the smoke command"));
  scratch.write("failing", ":-1\n");
  EXPECT_THAT(project.must_build({}, with_gpu).messages,
              HasSubstr("did not run for these parts: ampere, blackwell"));
  scratch.write("project/sign.sh", "[ \"$CUSHIP_PART\" != hopper ] || rm $CUSHIP_STAGE/lib/*");
  EXPECT_THAT(project.build({"--out", "other"}).messages,
              HasSubstr("error: in the part 'hopper', nothing here holds"));
}

TEST_F(Split, AWheelsPartsArePackagesThatPipTakesOnlyByName) {
  project.write("w/my_d-1.0.dist-info/METADATA",
                "Metadata-Version: 2.1\nName: my-d\nVersion: 1.0\nProvides-Extra: all\nRequires-Dist: "
                "My.D[x]; extra == 'all'\n");
  project.write("w/my_d-1.0.dist-info/WHEEL",
                "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n");
  project.write("old.so",
                read_file("/bin/true"));  // A stray binary makes the build search its stage for leftovers.
  project.write("w/d/__init__.py", "import importlib.metadata\nprint(importlib.metadata.version('my-d'))\n");
  project.write(
      "build.sh",
      "set -e; mkdir -p $CUSHIP_STAGE; nvcc -shared -Xcompiler=-fPIC $NVCC_GENCODE k.cu -o w/d/libk.so\n"
      "/usr/bin/python3 -m wheel pack w -d $CUSHIP_STAGE\n");
  project.matrix(
      "cuda: host, archs: [80-real, 90-real], split: [{name: Old, gpus: A100}, {name: h-100, gpus: H100}], "
      "command: [sh, build.sh], "
      "formats: whl, repair: false, before-pack: [[sh, -c, 'for d in $CUSHIP_WHEELS/*/d; do echo "
      "$CUSHIP_PART >$d/signed; done']]");
  EXPECT_THAT(project.must_build().released(),
              ElementsAre("my_d-1.0-py3-none-linux_x86_64.whl", "my_d_old-1.0-py3-none-linux_x86_64.whl",
                          "my_d_h_100-1.0-py3-none-linux_x86_64.whl"));
  const auto install = [&](const std::string& package) {
    scratch.must_run({"/usr/bin/python3", "-m", "pip", "install", "-q", "--no-index", "--no-compile", "-f",
                      "dist", "--target", "site-" + package, package});
    return "site-" + package;
  };
  EXPECT_EQ(images_in(scratch, install("my-d")), "sm_80 sm_90");
  const std::string site = install("my-d-h-100");
  EXPECT_EQ(images_in(scratch, site), "sm_90");
  EXPECT_EQ(read_file(scratch / site / "d/signed"), "h-100\n");
  EXPECT_EQ(scratch.must_run({"env", "PYTHONPATH=" + site, "/usr/bin/python3", "-c", "import d"}), "1.0\n");
  EXPECT_THAT(read_file(scratch / site / "my_d_h_100-1.0.dist-info/METADATA"),
              HasSubstr("Requires-Dist: My.D-h-100[x];"));
  scratch.must_run({"/usr/bin/python3", "-m", "wheel", "unpack",
                    "dist/my_d_old-1.0-py3-none-linux_x86_64.whl"});  // It checks RECORD.
}

}  // namespace
}  // namespace cuship::test
