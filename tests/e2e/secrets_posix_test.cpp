#include "e2e/project.hpp"

namespace cuship::test {

TEST(Secrecy, NoOutputHoldsAValueThatIsNamedOrLooksLikeOne) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("message(WARNING \"${accessKey} ${DEP_URL} ${HEADER} $ENV{SIGNER} $ENV{CI_TOKEN}\")");
  const auto outputs = [&](const std::string& smoke_ends) {
    project.matrix(
        "cmake: {accessKey: Zq1, DEP_URL: 'https://me:Zq2@example.invalid/a', HEADER: 'Authorization: Bearer "
        "Zq3', "
        "MAX_TOKEN: 4096}, secrets: SIGNER, not-secret: MAX_TOKEN, smoke: [sh, -c, 'echo $0 $1 $2; " +
        smoke_ends + "', --password=Zq4, --token, Zq5]");
    const Environment env = {{"SIGNER", "Zq6-named"},
                             {"CI_TOKEN", "Zq7-inherited"},
                             {"GITHUB_ACTIONS", "true"},
                             {"GITHUB_STEP_SUMMARY", to_text(scratch / "summary")}};
    const Built built = project.build({"--verbose"}, env);
    std::string text = built.messages + built.variant.dump() + read_file(built.workspace() / "build.log") +
                       read_file(scratch / "summary");
    for (const char* format : {"--verbose", "--json"})
      text += scratch.cuship({"plan", "-m", "project/matrix.yaml", format}, env).output;
    return text;
  };
  EXPECT_THAT(outputs("exit 1"), AllOf(HasSubstr("::error "), Not(HasSubstr("Zq"))));
  EXPECT_THAT(outputs("exit 0"), Not(HasSubstr("Zq")));
  EXPECT_THAT(read_file(scratch / "dist/p-1-v.manifest.json"),
              AllOf(Not(HasSubstr("Zq")), HasSubstr("\"MAX_TOKEN\": \"4096\"")));
}

TEST(Secrecy, ReproduceRestoresDropsOrRefusesWhatIsWithheld) {
  const Scratch scratch;
  const Project project(scratch);
  const fs::path seen = scratch / "seen";
  scratch.script("project/build.sh",
                 "echo \"$@\" >" + to_text(seen) + "; mkdir $CUSHIP_STAGE; echo >$CUSHIP_STAGE/f");
  project.matrix("command: [./build.sh, API_TOKEN=one1, --sign-key, two2, all]");
  project.must_build();
  const Strings reproduce = {"reproduce", "dist/p-1-v.manifest.json"};
  EXPECT_THAT(scratch.cuship(reproduce).errors, HasSubstr("set SIGN_KEY in the environment"));
  EXPECT_EQ(read_file(seen), "all\n");
  EXPECT_THAT(scratch.cuship(reproduce, {{"API_TOKEN", "one1"}, {"SIGN_KEY", "two2"}}).errors,
              Not(HasSubstr("two2")));
  EXPECT_EQ(read_file(seen), "API_TOKEN=one1 --sign-key two2 all\n");

  project.matrix("command: [sh, -c, 'API_TOKEN=one1 ./build.sh']");
  project.must_build();
  const ProcessResult refused = scratch.cuship(reproduce);
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("cannot be run again"));
}

TEST(Secrecy, ADryRunStartsNothingThatTheManifestNames) {
  const Scratch scratch;
  const Project project(scratch);
  project.matrix("command: [touch, f], stage: f");
  const Json recorded = project.must_build().manifest(scratch);
  for (const char* name : {"named", "cmake", "c++", "ld", "python3", "touch"})
    scratch.script(std::string("bin/") + name, "echo $0 >>" + to_text(scratch / "ran"));
  const std::string named = to_text(scratch / "bin/named");
  const Json path = {{"PATH", to_text(scratch / "bin")}};
  for (const Json& keys :
       {Json{{"host-compiler", named}}, Json{{"env", path}}, Json{{"python", {named, "3.12"}}, {"env", path}},
        Json{{"command", {"named"}}}, Json{{"command", nullptr}, {"preset", "p"}, {"env", path}},
        Json{{"command", nullptr}, {"cmake", {{"CMAKE_CXX_COMPILER", named}}}}}) {
    Json manifest = recorded;
    manifest["variant"].merge_patch(keys);
    manifest["environment"]["CXX"] = named;
    scratch.write("m.json", dump(manifest));
    const ProcessResult shown = scratch.cuship({"reproduce", "m.json", "--dry-run"});
    EXPECT_TRUE(shown.ok()) << shown.errors;
    EXPECT_THAT(shown.output, HasSubstr(named));
    ASSERT_FALSE(fs::exists(scratch / "ran")) << keys;
  }
}

TEST(Fence, UnderActionsNoFilesNameBecomesAWorkflowCommand) {
  const Scratch scratch;
  scratch.write("files/a\n::error::planted ##[error]planted\xff.so", "text");
  for (const Strings& options :
       {Strings{}, Strings{"--json"}, Strings{"--html", "-"}, Strings{"--markdown", "-"}}) {
    Strings arguments = {"audit", "files"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const ProcessResult result = scratch.cuship(arguments, {{"GITHUB_ACTIONS", "true"}});
    const Strings messages = split(result.errors, "\n");
    ASSERT_THAT(messages.at(0), ::testing::StartsWith("::stop-commands::"));
    EXPECT_EQ(messages.back(), "::" + messages.at(0).substr(17) + "::");
    EXPECT_THAT(result.output, AllOf(Not(HasSubstr("\n::")), Not(HasSubstr("##[")), Not(HasSubstr("\xff"))));
  }
}

}  // namespace cuship::test
