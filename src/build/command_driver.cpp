#include "build/driver.hpp"
#include "build/schedule.hpp"
#include "build/source_copy.hpp"
#include "build/trial_compile.hpp"

namespace cuship::build {
namespace {

class CommandDriver : public BuildDriver {
 public:
  CommandDriver(const plan::CompilePlan& plan, StepRunner& runner, CommandHooks hooks)
      : plan_(plan), runner_(runner), hooks_(std::move(hooks)) {}

  Preview prepare() override {
    runner_.log.phase("copy", [&] { copy_checkout(plan_, hooks_.is_output, runner_.log); });
    return {};
  }

  bool keep_share(plan::Shard shard, const plan::Measurements& timings) override {
    runner_.launcher.share = share_of_command(shard, timings, plan_.workspace.build());
    return true;
  }

  void compile(const plan::Measurements& /*measured*/) override {
    if (plan_.variant.pythons.empty()) return run_steps_for("");
    for (const host::Python& python : plan_.facts.pythons) {
      // Each starts from a fresh copy, so that nothing built for one Python gets into another's wheel.
      if (&python != &plan_.facts.pythons.front()) {
        ++runner_.launcher.python_index;
        copy_checkout(plan_, hooks_.is_output, runner_.log);
      }
      runner_.log.say("building for Python " + python.name());
      begin_wheel_build(plan_, python);
      run_steps_for(python.name());
      if (plan_.is_shard) return;
      hooks_.stage_wheel(python);
    }
  }

  void diagnose(const Error& failure) override { blame_toolchain(plan_, runner_.launcher, failure); }

 private:
  void run_steps_for(const std::string& python) {
    for (const plan::Step& step : plan_.compile) {
      if (step.python == python) runner_.run(step);
    }
  }

  const plan::CompilePlan& plan_;
  StepRunner& runner_;
  const CommandHooks hooks_;
};

}  // namespace

std::unique_ptr<BuildDriver> make_command_driver(const plan::CompilePlan& plan, StepRunner& runner,
                                                 CommandHooks hooks) {
  return std::make_unique<CommandDriver>(plan, runner, std::move(hooks));
}

}  // namespace cuship::build
