// A release holds this build's files, and all of them.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class Leftovers : public ::testing::Test {
 protected:
  void run_script(const std::string& body, const std::string& more_keys = "") const {
    scratch.script("project/build.sh", "set -e; mkdir -p $CUSHIP_STAGE\n" + body);
    project.matrix("command: [./build.sh]" + more_keys);
  }

  void make_library(const std::string& name) const {
    fs::create_directories((project.path() / name).parent_path());
    scratch.must_run({"cc", "-shared", "-x", "c", "/dev/null", "-o", "project/" + name});
  }

  static Strings stale_files(const Built& built) {
    Strings files;
    for (const Json& finding : built.variant["findings"]) {
      if (finding["rule"] == "stale-file") files.push_back(finding["file"]);
    }
    std::ranges::sort(files);
    return files;
  }

  const Scratch scratch;
  const Project project{scratch};
};

}  // namespace

TEST_F(Leftovers, AProgramOfAKilledBuildCannotWriteIntoTheNext) {
  const std::string go = to_text(scratch / "go");
  const std::string done = to_text(scratch / "done");
  scratch.must_run({"mkfifo", go, done});
  run_script("setsid sh -c 'kill -9 '$PPID'; read x <" + go +
             "; mkdir -p $CUSHIP_STAGE; echo old >$CUSHIP_STAGE/f; echo >" + done +
             "' >/dev/null 2>&1 &\nwait");
  EXPECT_EQ(scratch.cuship(project.build_arguments()).exit_code, 137);
  run_script("echo new >$CUSHIP_STAGE/f; echo >" + go + "; read x <" + done);
  const Json planned = Json::parse(scratch.cuship({"plan", "-m", "project/matrix.yaml", "--json"}).output);
  const Built built = project.must_build();
  EXPECT_EQ(built.staged("f"), "new\n");
  EXPECT_EQ(planned["variants"][0]["workspace"], to_text(built.workspace()));
}

TEST_F(Leftovers, ABuildThatWaitedForAKilledOneGoesOnElsewhere) {
  run_script("if mkdir " + to_text(scratch / "first") + "; then until grep -q waiting " +
             to_text(scratch / "said") + "; do sleep 0.02; done; kill -9 $PPID; fi; echo >$CUSHIP_STAGE/f");
  scratch.write("said", "");
  Command both = scratch.cuship_command(project.build_arguments());
  both.argv.insert(both.argv.begin(),
                   {"sh", "-c", R"("$@" & until [ -d first ]; do sleep 0.02; done; "$@" 2>said)", "sh"});
  both.timeout_seconds = 60;
  EXPECT_TRUE(run(both).ok()) << read_file(scratch / "said");
}

TEST_F(Leftovers, ACommandGetsEveryFileAndGitInSubmodulesToo) {
  const Project library(scratch, "project/sub");
  library.write("a.txt", "a");
  library.write(".gitignore", "ignored.txt\n");
  library.commit();
  scratch.must_run({"git", "-C", "project/sub", "tag", "v7"});
  project.write("dist/tracked.txt", "t");
  run_script(
      "find . -name '*.txt' -o -name '*.zst' -o -name launcher-settings | sort >$CUSHIP_STAGE/files\n"
      "git -C sub describe --tags >$CUSHIP_STAGE/version");
  project.commit();
  for (const char* name : {"sub/new.txt", "sub/ignored.txt", "dist/untracked.txt", "work/untracked.txt"})
    project.write(name, "x");
  const Strings folders = {"--out", "project/dist", "--work-dir", "project/work"};
  project.must_build(folders);
  const Built built = project.must_build(folders);
  EXPECT_EQ(built.staged("files"),
            "./dist/tracked.txt\n./dist/untracked.txt\n./sub/a.txt\n./sub/new.txt\n./work/untracked.txt\n");
  EXPECT_EQ(built.staged("version"), "v7\n");
}

TEST_F(Leftovers, WhatAnEarlierBuildLeftInTheSourceIsNamed) {
  project.write("f.c", "int f(void) { return 1; }\n");
  project.write("version.h.in", "#define V 1\n");
  project.write(".gitignore", "pkg/\ndocs/old.html\nversion.h\n");
  project.write("docs/kept.html", "kept");
  project.cmake(
      "C",
      "add_library(new SHARED f.c)\ninstall(DIRECTORY docs DESTINATION .)\n"
      "configure_file(version.h.in ${PROJECT_SOURCE_DIR}/version.h)\ninstall(FILES version.h DESTINATION .)\n"
      "set_target_properties(new PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/pkg)");
  project.matrix("stage: {built: 'lib*'}");
  project.commit();
  make_library("pkg/libold.so");
  project.write("docs/old.html", "old");
  const Built built = project.must_build();
  EXPECT_TRUE(fs::exists(built.workspace() / "stage/lib/libnew.so"));
  EXPECT_FALSE(fs::exists(built.workspace() / "stage/lib/libold.so"));
  EXPECT_EQ(built.manifest(scratch)["source"]["dirty"], false);

  project.matrix("stage: [install, {source: 'pkg/*.so'}]");
  project.commit();
  const Built refused = project.build();
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(stale_files(refused), ElementsAre("docs/old.html", "pkg/libold.so"));
}

TEST_F(Leftovers, ACommandsFileCountsAsBuiltWhateverItsDate) {
  for (const char* name : {"libcopied.so", "librebuilt.so", "libinstalled.so"}) make_library(name);
  run_script(
      "mkdir .libs; cc -shared -x c /dev/null -o .libs/libdated.so; touch -d @0 .libs/libdated.so\n"
      "cc -shared -x c /dev/null -o librebuilt.so; cp libinstalled.so $CUSHIP_STAGE",
      ", stage: {built: '*'}, accept: {rule: stale-file, file: libinstalled.so, reason: r}");
  const Built built = project.must_build();
  EXPECT_EQ(scratch.must_run({"ls", to_text(built.workspace() / "stage/lib")}),
            "libdated.so\nlibrebuilt.so\n");
  EXPECT_THAT(stale_files(built), ElementsAre("libinstalled.so"));

  run_script("cc -shared -x c /dev/null -o libnew.so; mkdir -m 0 closed", ", stage: {built: '*'}");
  EXPECT_THAT(project.build_as_ordinary_user().messages,
              HasSubstr("/build/closed: error: Permission denied"));
}

TEST_F(Leftovers, AnIgnoredFileThatIsCompiledInMakesTheManifestDirty) {
  project.small_program("include(local.cmake OPTIONAL)");
  project.write(".gitignore", "/value.h\nlocal.cmake\nunused.h\n");
  project.commit();
  project.write("unused.h", "");
  EXPECT_EQ(project.must_build().manifest(scratch)["source"]["dirty"], false);
  project.write("value.h", "#define VALUE \"local\"\n");
  project.write("local.cmake", "");
  scratch.make_empty("dist");
  for (const Strings& options : {Strings{}, Strings{"--no-cache"}}) {
    const Json source = project.must_build(options).manifest(scratch)["source"];
    EXPECT_EQ(source["dirty"], true);
    EXPECT_THAT(source["changed"].get<Strings>(), ElementsAre("local.cmake", "value.h"));
  }
  EXPECT_EQ(scratch.cuship({"reproduce", "dist/p-1-v.manifest.json"}).output, "identical\n");
}

TEST_F(Leftovers, AMissingOrFailingGitAndAMissingVersionAreReported) {
  project.write("matrix.yaml", "project: {name: p}\nvariants: [{name: v, command: [make]}]\n");
  const auto plan = [&](const Environment& env = {}) {
    return scratch.cuship({"plan", "-m", "project/matrix.yaml"}, env).errors;
  };
  EXPECT_THAT(plan(), AllOf(HasSubstr("[no-version]"), Not(HasSubstr("git-failed"))));
  project.commit();
  EXPECT_EQ(plan(), "");
  EXPECT_THAT(plan({{"PATH", "/absent"}}),
              AllOf(HasSubstr("git is not installed"), HasSubstr("[no-version]")));
  const fs::path silent_git = scratch.script("bin/git", "exit 1");
  EXPECT_THAT(plan({{"PATH", to_text(silent_git.parent_path())}}), HasSubstr("git exits with status 1"));
  project.write(".git/config", "[broken");
  EXPECT_THAT(plan(), HasSubstr("fatal: bad config"));
}

TEST_F(Leftovers, AnOrdinaryUserBuildsBesideFilesThatAreNotTheirs) {
  run_script("mkdir -p module/x; chmod 555 module; echo >$CUSHIP_STAGE/f",
             ", accept: {rule: not-copied, file: notes/*, reason: r}");
  for (const char* name : {"notes/old.h", "needed.h"}) {
    project.write(name, "");
    fs::permissions(project.path() / name, fs::perms::none);
  }
  EXPECT_THAT(project.build_as_ordinary_user().messages,
              HasSubstr("needed.h: error: the build would go without this"));
  fs::remove(project.path() / "needed.h");
  const Built first = project.build_as_ordinary_user();
  EXPECT_THAT(first.rules(), ElementsAre("not-copied"));
  fs::permissions(scratch / "dist/.SHA256SUMS.lock", fs::perms::owner_read);
  const Built second = project.build_as_ordinary_user();
  EXPECT_EQ(second.status, 0) << second.messages;
  EXPECT_EQ(second.workspace(), first.workspace());

  for (const fs::path& folder :
       {first.workspace(), scratch / "cache/ccache/cuship", scratch / "cache/measurements"})
    fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
  const Built third = project.build_as_ordinary_user();
  EXPECT_EQ(third.status, 0) << third.messages;
  EXPECT_THAT(third.rules(), AllOf(Contains("no-cache"), Contains("cache-unwritable")));
}

TEST_F(Leftovers, AuditLeavesTheLastBuildsLogAlone) {
  project.small_kernel();
  project.write("CMakeLists.txt", "message(FATAL_ERROR stop)");
  project.matrix("cuda: host, archs: [80-real], gpus: [A100]");
  const fs::path log = project.build().workspace() / "build.log";
  write_file(log, "the last build");
  EXPECT_THAT(scratch.cuship({"audit", "-m", "project/matrix.yaml"}).errors, HasSubstr("configuring v"));
  EXPECT_EQ(read_file(log), "the last build");
}

}  // namespace cuship::test
