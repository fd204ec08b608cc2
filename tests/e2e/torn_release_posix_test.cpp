// A release is built over an earlier one, and strace fails or kills each file operation of that in turn.

#include <sched.h>

#include <map>
#include <set>

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class TornRelease : public ::testing::Test {
 protected:
  /// The nth call of its name.
  struct Call {
    std::string name;
    int number = 0;
  };

  void release_once(const fs::path& folder) {
    out = folder / "out";
    const std::string keys = "cache: false, stage: {source: data}, command: ['true'], ";
    project.matrix(keys + "formats: [tar, zip, tar.gz]");
    project.write("data", "earlier");
    write_file(out / "SHA256SUMS", "# the user's line\n");
    project.must_build({"--out", to_text(out)});
    fs::copy(out, scratch / "earlier");
    project.write("data", "later");
    project.matrix(keys + "formats: [tar, zip]");
  }

  /// strace counts the calls of the main thread, whose share of the work is the same each time only on one
  /// core.
  int build_under_strace(const Strings& options) const {
    fs::remove_all(out);
    fs::copy(scratch / "earlier", out);
    fs::remove_all(scratch / "cache");
    Command command = scratch.cuship_command(project.build_arguments({"--out", to_text(out)}));
    command.argv.insert(command.argv.begin(), options.begin(), options.end());
    command.argv.insert(command.argv.begin(), {"taskset", "-c", std::to_string(sched_getcpu()), "strace",
                                               "-qq", "-y", "-s0", "-e", "signal=none", "-o", "trace"});
    return run(command).exit_code;
  }

  /// Every call on the output folder that does more than look.
  std::vector<Call> calls_that_write() const {
    build_under_strace({});
    std::map<std::string, int> counts;
    std::vector<Call> calls;
    for (const std::string& line : split(read_file(scratch / "trace"), "\n")) {
      const std::string name = line.substr(0, line.find('('));
      ++counts[name];
      const bool looks = contains(name, "stat") || contains(name, "access") || contains(line, "O_RDONLY") ||
                         has(Strings{"read", "close", "getdents64", "fcntl", "execve", "readlink"}, name);
      if (!looks && contains(line, to_text(out))) calls.push_back({name, counts[name]});
    }
    return calls;
  }

  /// Whether the new release had been moved in and flushed when the fault came.
  bool was_on_the_disk_before_the_fault() const {
    bool is_moved_in = false;
    for (const std::string& line : split(read_file(scratch / "trace"), "\n")) {
      if (contains(line, "INJECTED")) break;
      if (is_moved_in && line.starts_with("fsync") && contains(line, to_text(out) + ">")) return true;
      is_moved_in =
          is_moved_in || (line.starts_with("rename") && contains(line, ", \"" + to_text(out / "SHA256SUMS")));
    }
    return false;
  }

  /// "earlier" or "later" if all of the folder belongs to that release. Nothing of cuship's runs.
  std::string whole_release() const {
    const std::string data = scratch.must_run({"tar", "-xOf", to_text(out / "p-1-v.tar"), "data"});
    const std::string sums = read_file(out / "SHA256SUMS");
    const bool is_whole = sums.starts_with("# the user's line\n") &&
                          split(sums, "\n").size() == (data == "earlier" ? 5 : 4) &&
                          run({.argv = {"sha256sum", "-c", "SHA256SUMS"}, .folder = out}).ok();
    return is_whole ? data : "torn";
  }

  Command verify() const { return scratch.cuship_command({"verify", to_text(out / "p-1-v.manifest.json")}); }

  void expect_verify_to_leave_it_whole() const {
    const ProcessResult verified = run(verify());
    EXPECT_TRUE(verified.ok()) << verified.errors;
    const std::string release = whole_release();
    EXPECT_NE(release, "torn");
    EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), release == "earlier" ? 6 : 5);
  }

  /// Leaves the folder with a new archive beside the earlier manifest.
  void tear() const {
    for (const Call& call : calls_that_write()) {
      if (!call.name.starts_with("rename")) continue;
      build_under_strace({"-e", "inject=" + call.name + ":signal=KILL:when=" + std::to_string(call.number)});
      if (whole_release() == "torn") return;
    }
    throw std::runtime_error("no kill tore the release");
  }

  const Scratch scratch;
  const Project project{scratch};
  fs::path out;
};

}  // namespace

TEST_F(TornRelease, AFullDiskAtAnyStepLeavesTheEarlierOneWhole) {
  const TempFolder other_file_system("/dev/shm");
  release_once(other_file_system.path());
  int failures = 0;
  for (const Call& call : calls_that_write()) {
    SCOPED_TRACE(call.name + " " + std::to_string(call.number));
    const int status = build_under_strace(
        {"-e", "inject=" + call.name + ":error=ENOSPC:when=" + std::to_string(call.number)});
    failures += status == 0 ? 0 : 1;
    EXPECT_EQ(whole_release(), status == 0 || was_on_the_disk_before_the_fault() ? "later" : "earlier");
    expect_verify_to_leave_it_whole();
  }
  EXPECT_GE(failures, 15);
}

TEST_F(TornRelease, AnEarlierManifestThatCannotBeReadStopsTheBuild) {
  release_once(scratch.path());
  EXPECT_NE(build_under_strace(
                {"-P", to_text(out / "p-1-v.manifest.json"), "-e", "inject=openat:error=EIO:when=1"}),
            0);
  EXPECT_EQ(whole_release(), "earlier");
}

TEST_F(TornRelease, AfterAKillAtAnyStepTheNextCommandCompletesOrUndoesIt) {
  release_once(scratch.path());
  std::set<std::string> states;
  for (const Call& call : calls_that_write()) {
    SCOPED_TRACE(call.name + " " + std::to_string(call.number));
    build_under_strace({"-e", "inject=" + call.name + ":signal=KILL:when=" + std::to_string(call.number)});
    states.insert(whole_release());
    expect_verify_to_leave_it_whole();
  }
  EXPECT_THAT(states, ElementsAre("earlier", "later", "torn"));
}

TEST_F(TornRelease, EachFileIsOnTheDiskBeforeAnyAppears) {
  release_once(scratch.path());
  ASSERT_EQ(build_under_strace({"-s4096", "-e", "trace=fsync,/rename"}), 0);
  const std::string trace = read_file(scratch / "trace");
  const std::size_t first_move = trace.find(".cuship-ready/");
  for (const std::string name :
       {"/p-1-v.tar>", "/p-1-v.zip>", "/p-1-v.manifest.json>", "/SHA256SUMS>", "/out>"})
    EXPECT_LT(trace.find(name), first_move) << name;
  EXPECT_GT(trace.rfind("/out>"), trace.rfind(".cuship-ready/"));
}

TEST_F(TornRelease, ARebuildLeavesAFileThatTheUserHasChanged) {
  release_once(scratch.path());
  write_file(out / "p-1-v.tar.gz", "mine now");
  project.must_build({"--out", to_text(out)});
  EXPECT_EQ(whole_release(), "later");
  EXPECT_EQ(read_file(out / "p-1-v.tar.gz"), "mine now");
}

TEST_F(TornRelease, VerifySaysSoWhereItMayNotWriteAndABuildFinishesIt) {
  release_once(scratch.path());
  tear();
  fs::permissions(out, fs::perms::owner_read | fs::perms::owner_exec);
  const ProcessResult verified = run(as_ordinary_user(verify()));
  EXPECT_EQ(verified.exit_code, 1);
  EXPECT_THAT(verified.errors, HasSubstr("was cut short"));
  const Built refused = project.build_as_ordinary_user({"--out", to_text(out)});
  EXPECT_THAT(refused.messages, HasSubstr("out: error: cannot write to the output folder"));
  EXPECT_FALSE(refused.variant["timings"].contains("compile"));

  fs::permissions(out, fs::perms::owner_all);
  write_file(out / "SHA256SUMS", read_file(out / "SHA256SUMS") + "# added since\n");
  project.matrix("command: ['false']");
  EXPECT_THAT(project.build({"--out", to_text(out)}).rules(), Contains("release-cut-short"));
  EXPECT_TRUE(run({.argv = {"sha256sum", "-c", "SHA256SUMS"}, .folder = out}).ok());
  EXPECT_THAT(read_file(out / "SHA256SUMS"), HasSubstr("# added since\n"));
}

}  // namespace cuship::test
