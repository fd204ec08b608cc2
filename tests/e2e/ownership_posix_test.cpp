// cuship deletes and overwrites only what it made, also where its folders are the user's too.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Ownership : public ::testing::Test {
 protected:
  Ownership() { project.small_program(); }

  void make_ten_days_old(const std::string& folder) const {
    scratch.must_run({"find", folder, "-exec", "touch", "-h", "-d", "10 days ago", "{}", "+"});
  }
  /// The name, size and time of each file under `folder`, but for those of cuship's compiler cache.
  std::string files_in(const std::string& folder) const {
    return scratch.must_run(
        {"sh", "-c", R"(find "$0" -path '*/ccache/cuship' -prune -o -type f -printf '%p %s %T@\n' | sort)",
         folder});
  }

  const Scratch scratch;
  const Project project{scratch};
};

}  // namespace

TEST_F(Ownership, OnlyItsOwnWorkspacesExpire) {
  const Project other(scratch, "other");
  other.small_program();
  const fs::path old = other.must_build().workspace();
  scratch.must_run({"cp", "-a", to_text(old), "cache/work/kept-for-debugging"});
  scratch.write("cache/work/thesis/chapter1.tex", "three years of work");
  fs::create_directory_symlink("thesis", scratch / "cache/work/link");
  make_ten_days_old("cache/work");

  project.must_build();
  EXPECT_FALSE(fs::exists(old));
  for (const char* name : {"thesis/chapter1.tex", "link/chapter1.tex", "kept-for-debugging/build.log"})
    EXPECT_TRUE(fs::exists(scratch / "cache/work" / name)) << name;
  EXPECT_FALSE(fs::exists(scratch / "cache/work/thesis.lock"));
}

TEST_F(Ownership, AFolderOfTheUsersWhereTheWorkspaceGoesStopsTheBuild) {
  const fs::path workspace = project.must_build({"--work-dir", "elsewhere"}).workspace();
  fs::remove_all(workspace);
  write_file(workspace / "notes.txt", "theirs");
  const Built built = project.build({"--work-dir", "elsewhere"});
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.rules(), ElementsAre("foreign-file"));
  EXPECT_THAT(built.messages, HasSubstr(to_text(workspace)));
  EXPECT_EQ(read_file(workspace / "notes.txt"), "theirs");
}

TEST_F(Ownership, TheUsersCcacheInTheSamePlaceIsNeitherEvictedNorPruned) {
  scratch.write("theirs.cpp", "int theirs;\n");
  scratch.must_run(
      {"env", "CCACHE_DIR=" + to_text(scratch / "cache/ccache"), "ccache", "g++", "-c", "theirs.cpp"});
  make_ten_days_old("cache/ccache");
  const std::string before = files_in("cache/ccache");
  ASSERT_THAT(before, HasSubstr("R "));
  project.must_build({"--prune-cache"}, {{"CUSHIP_CACHE_SIZE", "1kB"}});
  EXPECT_EQ(files_in("cache/ccache"), before);
}

TEST_F(Ownership, AFileOfTheUsersAmongTheMeasurementsStays) {
  const fs::path theirs = scratch.write("cache/measurements/p-v.json", R"({"voltage": 5})");
  EXPECT_THAT(project.must_build().rules(), ElementsAre("foreign-file"));
  EXPECT_EQ(read_file(theirs), R"({"voltage": 5})");
}

TEST_F(Ownership, NothingIsStagedThroughALinkThatLeadsOutOfTheWorkspace) {
  scratch.write("theirs/notes.txt", "");
  project.matrix("command: [[mkdir, $CUSHIP_STAGE], [ln, -s, " + to_text(scratch / "theirs") +
                 ", $CUSHIP_STAGE/doc]], stage: [{source: main.cpp, to: doc}]");
  const Built built = project.build();
  EXPECT_EQ(built.status, 2);
  EXPECT_THAT(built.messages, HasSubstr("where cuship may not write"));
  EXPECT_FALSE(fs::exists(scratch / "theirs/main.cpp"));
}

TEST_F(Ownership, InitLeavesAFolderOfTheUsersWhereTheActionWouldGo) {
  const fs::path theirs = scratch.write("project/.github/actions/cuship/.gitignore", "theirs");
  const ProcessResult result = scratch.cuship({"init", "project", "--action", "./.github/actions/cuship"});
  EXPECT_THAT(result.errors, HasSubstr("action-missing"));
  EXPECT_EQ(read_file(theirs), "theirs");
}

TEST_F(Ownership, AReportIsWrittenThroughALinkAndDoesNotReplaceIt) {
  const fs::path page = scratch.write("site/coverage.md", "");
  fs::create_symlink(page, scratch / "link.md");
  scratch.cuship({"audit", "--archs", "80", "--cuda", "13.0", "--markdown", "link.md"});
  EXPECT_TRUE(fs::is_symlink(scratch / "link.md"));
  EXPECT_THAT(read_file(page), HasSubstr("sm_80"));
}

}  // namespace cuship::test
