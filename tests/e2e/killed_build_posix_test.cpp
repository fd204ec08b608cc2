// What is killed leaves nothing behind: no half of a file in the release, and no running program.

#include <csignal>
#include <thread>

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class KilledJob : public ::testing::Test {
 protected:
  /// make takes the half of table.txt for finished, as the script that writes it is killed once.
  KilledJob() {
    const std::string once = to_text(scratch / "once");
    project.write("table.sh",
                  "echo first\n[ -e " + once + " ] || { touch " + once + "; kill -KILL $$; }\necho second\n");
  }

  void expect_whole_table() const {
    const Built built = project.must_build();
    EXPECT_THAT(built.rules(), ElementsAre("out-of-memory"));
    EXPECT_EQ(built.staged("table.txt"), "first\nsecond\n");
  }

  const Scratch scratch;
  const Project project{scratch};
};

TEST_F(KilledJob, ACommandStartsAgainInAFreshCopy) {
  project.write("Makefile", "table.txt: ready\n\tsh table.sh > $@\n");
  project.matrix("jobs: 2, stage: table.txt, command: [[touch, ready], [make]]");
  expect_whole_table();
}

TEST_F(KilledJob, ACmakeProjectsOwnCommandStartsAgainInAnEmptyFolder) {
  project.write("table.mk", "table.txt:\n\tsh $(S)/table.sh > $@\n");
  project.cmake("NONE",
                "add_custom_target(table ALL make -f ${CMAKE_SOURCE_DIR}/table.mk S=${CMAKE_SOURCE_DIR})\n"
                "install(FILES ${CMAKE_BINARY_DIR}/table.txt DESTINATION .)");
  project.matrix("jobs: 2");
  expect_whole_table();
}

TEST(KilledBuild, TakesItsProgramsWithIt) {
  const Scratch scratch;
  const Project project(scratch);
  // The script's parent is cuship.
  project.write("go.sh", "trap '' TERM\nsleep 600 &\necho $! > " + to_text(scratch / "pid") +
                             "\nkill -KILL $PPID\nwait\n");
  project.matrix("command: [sh, go.sh]");
  EXPECT_EQ(scratch.cuship(project.build_arguments()).signal, SIGKILL);
  const fs::path name = "/proc/" + std::string(trim(read_file(scratch / "pid"))) + "/cwd";
  for (int turn = 0; turn < 3000 && fs::exists(name); ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(fs::exists(name));
}

}  // namespace
}  // namespace cuship::test
