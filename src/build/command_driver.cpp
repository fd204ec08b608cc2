#include "base/own_folder.hpp"
#include "build/driver.hpp"
#include "build/schedule.hpp"
#include "build/source_copy.hpp"
#include "launcher/module_name.hpp"

namespace cuship::build {
namespace {

class CommandDriver : public BuildDriver {
 public:
  CommandDriver(const plan::CompilePlan& plan, StepRunner& runner, CommandHooks hooks)
      : plan_(plan), runner_(runner), hooks_(std::move(hooks)) {}

  Preview prepare() override {
    runner_.log.phase("copy", [&] { copy_source(); });
    return {};
  }

  bool keep_share(plan::Shard shard, const plan::Measurements& timings) override {
    runner_.launcher.share = share_of_unlisted(deal_for(plan_, shard), timings, plan_.workspace.build(),
                                               plan_.workspace.build(), plan::passes_of(plan_));
    return true;
  }

  void compile(const plan::Measurements& measured) override {
    if (!plan_.is_shard) runner_.forecast = {measured, plan::passes_of(plan_)};
    if (plan_.variant.pythons.empty()) return run_steps(plan_.compile, plan_.compile.size());
    const std::vector<plan::Step> sdist =
        steps_where([](const plan::Step& step) { return step.name == "sdist"; });
    if (!sdist.empty()) {
      runner_.log.say("building the sdist");
      run_steps(sdist, sdist.size());
      hooks_.stage_sdist();
    }
    for (const host::Python& python : plan_.facts.pythons) {
      const std::vector<plan::Step> steps =
          steps_where([&](const plan::Step& step) { return step.name != "sdist" && step.python == python; });
      if (steps.empty() || hooks_.has_wheel(python)) continue;
      // Each starts from a fresh copy, so that nothing built for one Python gets into another's wheel.
      if (&python != &plan_.facts.pythons.front()) ++runner_.launcher.python_index;
      if (&python != &plan_.facts.pythons.front() || !sdist.empty()) copy_source();
      runner_.log.say("building for " + python.title());
      run_steps(steps, steps.size());
      hooks_.stage_wheel(python);
    }
  }

 private:
  void copy_source() {
    hooks_.after_copy(copy_checkout(plan_, hooks_.is_output, runner_.log));
    launcher::forget_module_names(runner_.launcher);
  }

  std::vector<plan::Step> steps_where(const std::function<bool(const plan::Step&)>& test) const {
    std::vector<plan::Step> steps;
    std::ranges::copy_if(plan_.compile, std::back_inserter(steps), test);
    return steps;
  }

  /// Runs the first `count` of `steps`, which belong together, in a fresh copy.
  void run_steps(const std::vector<plan::Step>& steps, std::size_t count) {
    const std::optional<host::Python>& python = steps.at(0).python;
    if (python) begin_wheel_build(plan_, *python);
    for (std::size_t index = 0; index < count; ++index) {
      runner_.run(steps[index], [&](const std::string& /*output*/) {
        copy_source();
        if (!python) remove_own_subfolder(plan_.workspace.stage());
        run_steps(steps, index);
      });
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
