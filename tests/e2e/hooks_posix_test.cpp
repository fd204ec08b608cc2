// Hooks, names, and several archives from one build.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Hooks : public ::testing::Test {
 protected:
  /// A library with its links, its header, and a program that loads it.
  void SetUp() override {
    project.write("core.c", "int core(void) { return 0; }\n");
    project.write("app.c", "int core(void);\nint main(void) { return core(); }\n");
    project.write("build.sh", R"(set -e; touch "$MARK"; S=$CUSHIP_STAGE; mkdir -p $S/bin $S/lib $S/include
gcc -g -fPIC -c core.c; gcc -g -c app.c
gcc -shared core.o -Wl,-soname,libcore.so.1 -o $S/lib/libcore.so.1; ln -s libcore.so.1 $S/lib/libcore.so
gcc app.o -L$S/lib -lcore -o $S/bin/app; echo 'int core(void);' >$S/include/core.h
)");
  }

  void write_matrix(const std::string& keys) const {
    project.matrix("command: [sh, build.sh], env: {MARK: " + to_text(scratch / "compiled") + "}, " + keys);
  }

  std::string listing(const std::string& archive) const {
    return join(split(scratch.must_run({"sh", "-c", "tar -tf dist/$0 | grep -v /$ | sort", archive}), "\n"),
                " ");
  }

  void expect_whole(const std::string& manifest = "p-1-v.manifest.json") const {
    scratch.must_run({"sh", "-c", "cd dist && sha256sum --check --strict SHA256SUMS"});
    EXPECT_EQ(scratch.cuship({"verify", "dist/" + manifest}).exit_code, 0);
    scratch.must_run({"/usr/bin/python3", "-m", "jsonschema", "-i", "dist/" + manifest,
                      to_text(source_root() / "schemas/manifest.schema.json")});
  }

  ProcessResult reproduce() const { return scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}); }

  Scratch scratch;
  Project project{scratch};
};

TEST_F(Hooks, GpgSignsTheFilesAndTheArchivesOnceAndTheReleaseStillReproduces) {
  const std::string home = to_text(scratch / "gnupg");
  scratch.must_run({"mkdir", "-m", "700", home});
  const auto gpg = [&](const std::string& words) {
    scratch.must_run(split("gpg --batch --homedir " + home + " " + words, " "));
  };
  gpg("--passphrase= --quick-generate-key releases@example.com ed25519 sign");
  scratch.must_run(
      {"gpgconf", "--homedir", home, "--kill", "all"});  // The hook must start an agent of its own.
  scratch.script("project/sign.sh",
                 "echo run >>../runs\nfor f; do gpg --batch --detach-sign \"$f\" || exit; done");
  write_matrix(
      "formats: [tar.gz, zip], archives: {name: dev, files: include}, before-pack: [[./sign.sh, "
      "'${CUSHIP_STAGE}/bin/app']], "
      "after-pack: [[./sign.sh, '${CUSHIP_ARCHIVES}']]");
  project.commit();
  const Built built = project.must_build({}, {{"GNUPGHOME", home}});
  EXPECT_EQ(read_file(scratch / "runs"), "run\nrun\n");
  EXPECT_EQ(built.variant.at("attachments").size(), 4);
  EXPECT_THAT(read_file(scratch / "dist/SHA256SUMS"), HasSubstr("  p-1-v-dev.zip.sig\n"));
  expect_whole();
  scratch.must_run({"tar", "-xf", "dist/p-1-v.tar.gz"});
  gpg("--verify bin/app.sig bin/app");
  gpg("--verify dist/p-1-v.zip.sig dist/p-1-v.zip");
  scratch.must_run({"gpgconf", "--homedir", home, "--kill", "all"});

  const ProcessResult again = reproduce();
  EXPECT_EQ(again.output, "identical\n") << again.errors;
  EXPECT_EQ(read_file(scratch / "runs"), "run\nrun\n");
  Json manifest = Json::parse(read_file(scratch / "dist/p-1-v.manifest.json"));
  manifest["unsigned_files"][0]["sha256"] = std::string(64, '0');
  scratch.write("dist/p-1-v.manifest.json", manifest.dump());
  EXPECT_THAT(reproduce().errors, HasSubstr("bin/app has other contents"));
  scratch.write("dist/p-1-v.zip.sig", "forged");
  EXPECT_THAT(scratch.cuship({"verify", "dist/p-1-v.manifest.json"}).errors,
              HasSubstr("p-1-v.zip.sig: error"));
}

TEST_F(Hooks, OneThatFailsRunsOnceAndLeavesTheEarlierRelease) {
  write_matrix("");
  project.must_build();
  const std::string sums = read_file(scratch / "dist/SHA256SUMS");
  // A compile that ends so is run again with fewer jobs.
  scratch.script("project/fail.sh", "echo run >>../runs; echo 'error: no token'; echo Killed; exit 137");
  for (const std::string hook : {"before-pack", "after-pack"}) {
    scratch.write("runs", "");
    write_matrix("formats: [tar.zst, zip], jobs: 4, " + hook + ": [[./fail.sh], [./fail.sh]]");
    const Built built = project.build();
    EXPECT_EQ(built.status, 3);
    EXPECT_THAT(built.rules(), ElementsAre("hook-failed"));
    EXPECT_THAT(built.messages, HasSubstr("error: no token"));
    EXPECT_EQ(read_file(scratch / "runs"), "run\n");
    EXPECT_EQ(read_file(scratch / "dist/SHA256SUMS"), sums);
    EXPECT_FALSE(fs::exists(scratch / "dist/p-1-v.zip"));
  }
}

TEST_F(Hooks, WhatEitherChangesIsAuditedAndRecorded) {
  write_matrix("before-pack: [[rm, '${CUSHIP_STAGE}/lib/libcore.so.1', '${CUSHIP_STAGE}/lib/libcore.so']]");
  EXPECT_THAT(project.build().rules(), Contains("missing-library"));
  write_matrix(
      "formats: tar, prefix: top, after-pack: [[tar, -cf, '${CUSHIP_ARCHIVES}', -C, '${CUSHIP_STAGE}', "
      "bin]]");
  EXPECT_THAT(project.build().rules(), Contains("missing-library"));
  write_matrix("after-pack: [[sh, -c, 'for f in $CUSHIP_ARCHIVES; do mv $f $f.signed; done']]");
  EXPECT_THAT(project.build().messages, HasSubstr("removed p-1-v.tar.zst"));
  EXPECT_FALSE(fs::exists(scratch / "dist"));

  write_matrix("formats: tar, after-pack: [[tar, -rf, '${CUSHIP_ARCHIVES}', app.c]]");
  project.commit();
  project.must_build();
  EXPECT_THAT(listing("p-1-v.tar"), HasSubstr("app.c"));
  expect_whole();
  EXPECT_EQ(reproduce().output, "identical\n");
}

TEST_F(Hooks, OneBuildGivesRuntimeDevelopmentAndDebugArchives) {
  write_matrix(
      "archive-name: 'core-${CUSHIP_VERSION}', smoke: [bin/app], archives: [{name: dev, files: [include, "
      "lib/*.so]}, "
      "{name: debug, debug-symbols: true, archive-name: core-symbols}]");
  const Built built = project.must_build();
  EXPECT_THAT(built.rules(), IsEmpty());
  EXPECT_EQ(listing("core-1.tar.zst"), "bin/app lib/libcore.so.1");
  EXPECT_EQ(listing("core-1-dev.tar.zst"), "include/core.h lib/libcore.so");
  EXPECT_EQ(listing("core-symbols.tar.zst"), "bin/app.debug lib/libcore.so.1.debug");
  expect_whole("core-1.manifest.json");
  const Strings where = {"sh", "-c", "readelf --debug-dump=decodedline,follow-links bin/app 2>&1; true"};
  scratch.must_run({"tar", "-xf", "dist/core-1.tar.zst"});
  EXPECT_THAT(scratch.must_run(where), Not(HasSubstr("app.c")));
  scratch.must_run({"tar", "-xf", "dist/core-symbols.tar.zst"});
  EXPECT_THAT(scratch.must_run(where), HasSubstr("app.c"));

  write_matrix("archives: {name: dev, files: lib}");
  EXPECT_THAT(project.build().rules(), Contains("missing-library"));
  write_matrix("archives: {name: dev, files: share}");
  EXPECT_THAT(project.build().rules(), ElementsAre("stage-unmatched"));
}

TEST_F(Hooks, WhatCanBeCheckedBeforeTheCompileIs) {
  project.write("sign.sh", "");
  for (const char* keys : {"stage: [install, {source: LICENCE}]", "stage: [install, /no/such/*.txt]",
                           "stage: [install, '${NO_SUCH_SDK}/a.txt']", "before-pack: [[./sign.sh]]",
                           "after-pack: no-such-signer"}) {
    write_matrix(keys);
    EXPECT_GE(project.build().status, 2) << keys;
    EXPECT_FALSE(fs::exists(scratch / "compiled")) << keys;
  }
}

TEST_F(Hooks, ACmakeBuildMayWriteWhatItStagesFromTheSource) {
  project.small_program(
      "set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/made)");
  project.matrix("stage: [{source: made/*}, {source: LICENCE}]");
  const Built built = project.build();
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.rules(), ElementsAre("stage-unmatched"));
  EXPECT_FALSE(fs::exists(project.path() / "made/app"));
}

TEST_F(Hooks, VariablesReachEnvAndStageAndSecretsStayOutOfThePlan) {
  scratch.write("sdk/real/EULA", "terms");
  fs::create_symlink("real/EULA", scratch / "sdk/EULA.txt");
  project.write("VERSION", "v2.5\r\n");
  project.write("matrix.yaml", R"(project: {name: p, version-file: VERSION}
variants:
  - name: v
    env: {A: "${CUSHIP_VERSION}+cu130", B: "${A}:${B}:${LOGIN_TOKEN}", C: "${ORIGIN} $CUSHIP_VERSIONS ${UNSET}"}
    command: [sh, -c, 'mkdir $CUSHIP_STAGE; echo "$B $C" >$CUSHIP_STAGE/seen']
    stage: [install, {from: "${SDK}/EULA.txt", to: share}]
)");
  const Environment env = {
      {"B", "b"}, {"LOGIN_TOKEN", "hunter2"}, {"ORIGIN", "no"}, {"SDK", to_text(scratch / "sdk")}};
  const Built built = project.must_build({}, env);
  EXPECT_THAT(built.released(), ElementsAre("p-2.5-v.tar.zst"));
  EXPECT_EQ(built.staged("seen"), "2.5+cu130:b:hunter2 ${ORIGIN} $CUSHIP_VERSIONS ${UNSET}\n");
  EXPECT_EQ(built.staged("share/EULA.txt"), "terms");
  EXPECT_THAT(scratch.cuship({"plan", "-v", "-m", "project/matrix.yaml"}, env).output,
              Not(HasSubstr("hunter2")));
  EXPECT_THAT(read_file(scratch / "dist/p-2.5-v.manifest.json"), Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace cuship::test
