// A release is of the commit that it names, whatever happens to the source while it is built.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class SourceChanges : public ::testing::Test {
 protected:
  /// The build runs before.sh ahead of its compile and after.sh behind it. They stand for the user.
  SourceChanges() {
    const std::string outside = "sh " + to_text(scratch.path());
    project.small_program("add_custom_target(before COMMAND " + outside +
                          "/before.sh)\nadd_dependencies(app before)\n"
                          "add_custom_command(TARGET app POST_BUILD COMMAND " +
                          outside + "/after.sh)");
    project.commit();
  }

  Built build_while(const std::string& before, const std::string& after, const Strings& options = {}) const {
    const std::string start = "set -e; cd " + to_text(project.path()) + "\n";
    scratch.write("before.sh", start + before);
    scratch.write("after.sh", start + after);
    return project.build(options);
  }

  Json changed(const Built& built) const { return built.manifest(scratch)["source"]["changed"]; }

  const std::string edit = "sed -i s/first/other/ include/value.h\n";
  const std::string undo = "git checkout -q .\n";
  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(SourceChanges, AnEditThatIsCompiledInMakesTheReleaseDirtyEvenIfItIsCommitted) {
  const Built built =
      build_while(edit + "git -c user.name=t -c user.email=t@example.com commit -qam edit", "");
  EXPECT_EQ(changed(built), Json({"include/value.h"}));
  EXPECT_EQ(built.manifest(scratch)["source"]["dirty"], true);
}

TEST_F(SourceChanges, AnEditThatIsUndoneAgainIsNoticed) {
  const Built built = build_while(edit, undo);
  EXPECT_THAT(built.rules(), ElementsAre("source-changed"));
  EXPECT_FALSE(fs::exists(scratch / "dist/p-1-v.tar.zst"));
  EXPECT_EQ(changed(build_while(edit, undo, {"--no-cache"})), Json({"include/value.h"}));
}

TEST_F(SourceChanges, ADirtyBuildDoesNotReplaceTheCleanRelease) {
  const Built clean = build_while("touch main.cpp", "touch include/value.h");
  EXPECT_THAT(changed(clean), IsEmpty());
  EXPECT_THAT(build_while(edit, "").rules(), ElementsAre("name-taken"));
  const Built refused = build_while("", "");
  EXPECT_THAT(refused.messages, HasSubstr("uncommitted changes (include/value.h) would replace it"));
  EXPECT_FALSE(refused.variant["timings"].contains("compile"));
  EXPECT_THAT(scratch.must_run({"sha256sum", "dist/p-1-v.tar.zst"}), HasSubstr(clean.sha256()));
  EXPECT_EQ(build_while("", "", {"--out", "other"}).status, 0);
}

TEST_F(SourceChanges, ForACommandOnlyWhatIsStagedFromTheSourceCounts) {
  project.write("notes", "first");
  project.matrix("stage: {source: notes}, command: [sh, " + to_text(scratch / "before.sh") + "]");
  project.commit();
  EXPECT_EQ(changed(build_while(edit + "echo more >> notes", "")), Json({"notes"}));
}

}  // namespace
}  // namespace cuship::test
