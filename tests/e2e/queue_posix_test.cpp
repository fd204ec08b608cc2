// Ninja starts many compiles at once, and the slots decide which of them run.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

/// Sixteen files, of which Ninja would take the long one last. The compiler logs when each starts and ends.
class Queue : public ::testing::Test {
 protected:
  Queue() {
    for (int i = 0; i < 15; ++i) project.write("a" + std::to_string(i) + ".c", "");
    project.write("long.c", std::string(100'000, '\n'));
    project.cmake("C", R"(set(CMAKE_JOB_POOLS own=1)
file(GLOB sources *.c)
add_library(all_files STATIC ${sources})
add_library(pooled STATIC EXCLUDE_FROM_ALL a0.c)
set_target_properties(pooled PROPERTIES JOB_POOL_COMPILE own)
install(TARGETS all_files))");
    const fs::path compiler = scratch.script("bin/gcc", "log='" + to_text(scratch / "log") + R"sh('
for last; do :; done
case $last in */a[0-9]*.c | */long.c) ;; *) exec /usr/bin/gcc "$@" ;; esac
echo "${last##*/}" >>"$log"; sleep 0.2; echo end >>"$log"
exec /usr/bin/gcc "$@")sh");
    project.matrix("jobs: 2, cache: false, cmake: {CMAKE_C_COMPILER: '" + to_text(compiler) + "'}");
  }

  Strings log() const { return split(read_file(scratch / "log"), "\n"); }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(Queue, TheLongestCompileGoesEarlyAndTheJobCountHolds) {
  project.must_build();
  const Strings lines = log();
  ASSERT_EQ(lines.size(), 32);
  EXPECT_LT(std::ranges::find(lines, "long.c") - lines.begin(), 16);
  int running = 0;
  for (const std::string& line : lines) EXPECT_LE(running += line == "end" ? -1 : 1, 2);
}

TEST_F(Queue, AFailureSendsTheWaitingCompilesAway) {
  project.write("long.c", std::string(100'000, '\n') + "#error planted\n");
  const Built built = project.build();
  EXPECT_THAT(built.rules(), ElementsAre("compile-failed"));
  EXPECT_THAT(built.messages, AllOf(HasSubstr("compiling long.c failed"), HasSubstr("planted")));
  EXPECT_LT(log().size(), 26);
}

}  // namespace
}  // namespace cuship::test
