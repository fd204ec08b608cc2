#include "build/compile.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(SerialCommand, IsNotedOnlyWhereJobsWouldHaveSavedAMinute) {
  plan::CompilePlan plan;
  plan.variant.commands = {{"make"}};
  plan.parallelism.jobs = 4;
  const std::vector<launcher::CompileRecord> three(3, {.seconds = 40});
  EXPECT_THAT(rules_of(build::check_serial_command(plan, three, 125)), ElementsAre("serial-command"));
  EXPECT_THAT(build::check_serial_command(plan, three, 45), IsEmpty());
  EXPECT_THAT(build::check_serial_command(plan, {{.seconds = 500}, {.seconds = 1}}, 505), IsEmpty());
  plan.parallelism.jobs = 1;
  EXPECT_THAT(build::check_serial_command(plan, three, 125), IsEmpty());
}

}  // namespace cuship::test
