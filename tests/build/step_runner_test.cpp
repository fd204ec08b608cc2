// What a build makes of its build tool's output. A stand-in plays the tool.

#include "build/compile.hpp"
#include "launcher/queue.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class CompileStep : public ::testing::Test {
 protected:
  struct Answer {
    int status = 0;
    Strings lines;
  };

  CompileStep() { fs::create_directories(runner.launcher.records()); }

  ProcessResult answer(const Command& command, const std::function<void(std::string_view)>& on_line) {
    jobs_given.push_back(command.argv.at(2));
    const Answer next = answers.at(jobs_given.size() - 1);
    for (const std::string& line : next.lines) on_line(line);
    was_closed = launcher::queue_is_closed(runner.launcher);
    return {next.status};
  }

  const Answer killed{
      1, {"FAILED: a.o", "g++ -c a.cpp", "g++: fatal error: Killed signal terminated program cc1plus"}};
  const build::CompileOrder order{{"a.o", "b.o", "c.o"}, "\nbuild a.o: CXX a.cpp\n"};
  const plan::Step step{"compile", {"ninja", "-j", std::string(plan::jobs_placeholder)}};

  std::vector<Answer> answers;
  Strings jobs_given;
  bool was_closed = false;
  Strings retried;
  const build::StepRunner::BeforeRetry note_retry = [this](const std::string& output) {
    retried.push_back(output);
  };

  const Scratch scratch;
  const plan::CompilePlan plan{.workspace = {scratch.path()}};
  const monitor::Interception interception{plan.workspace};
  plan::Parallelism parallelism{.jobs = 4};
  Log log{scratch / "log", {}, {}, std::bind_front(&CompileStep::answer, this)};
  build::StepRunner runner{plan, interception, {.workspace = scratch.path()}, parallelism, log};
};

TEST_F(CompileStep, HalvesTheJobsAfterEachKillAndLeavesTheQueueOut) {
  answers = {killed, {137}, {}};
  runner.run(step, note_retry, order);
  EXPECT_THAT(jobs_given, ElementsAre("7", "2", "1"));
  EXPECT_THAT(retried, ElementsAre("a.o", ""));
  EXPECT_THAT(rules_of(log.findings()), ElementsAre("out-of-memory", "out-of-memory"));
  EXPECT_FALSE(was_closed);
}

TEST_F(CompileStep, GivesUpWhenTheOnlyJobIsKilled) {
  answers = {killed, killed, killed};
  EXPECT_THAT(error_from([&] { runner.run(step, note_retry); }).what(), HasSubstr("even as the only job"));
  EXPECT_THAT(jobs_given, ElementsAre("4", "2", "1"));
}

TEST_F(CompileStep, WordsAloneDoNotMeanThatMemoryRanOut) {
  answers = {{1, {"Terminated", "error: out of memory"}}};
  EXPECT_THAT(rules_of(error_from([&] { runner.run(step, note_retry); }).findings()),
              ElementsAre("compile-failed"));
}

TEST_F(CompileStep, OnlyNinjasOwnFailureClosesTheQueue) {
  answers = {{0, {"FAILED: a check that the project tolerates"}}, {1, {"FAILED: [code=1] a.o"}}};
  runner.run(step, note_retry, order);
  EXPECT_FALSE(was_closed);
  const Error error = error_from([&] { runner.run(step, note_retry, order); });
  EXPECT_TRUE(was_closed);
  EXPECT_THAT(error.findings().at(0).fix, HasSubstr("repeat."));
  EXPECT_THAT(read_file(scratch / (on_windows ? "repeat.cmd" : "repeat.sh")), HasSubstr("ninja -j 4"));
}

}  // namespace
}  // namespace cuship::test
