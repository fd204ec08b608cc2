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
    runner_.launcher.share = share_of_command(shard, timings, plan_.workspace.build());
    return true;
  }

  void compile(const plan::Measurements& /*measured*/) override {
    if (plan_.variant.pythons.empty()) return run_steps(nullptr, plan_.compile.size());
    for (const host::Python& python : plan_.facts.pythons) {
      // Each starts from a fresh copy, so that nothing built for one Python gets into another's wheel.
      if (&python != &plan_.facts.pythons.front()) {
        ++runner_.launcher.python_index;
        copy_source();
      }
      runner_.log.say("building for Python " + python.name());
      run_steps(&python, plan_.compile.size());
      if (plan_.is_shard) return;
      hooks_.stage_wheel(python);
    }
  }

 private:
  void copy_source() {
    hooks_.after_copy(copy_checkout(plan_, hooks_.is_output, runner_.log));
    launcher::forget_module_names(runner_.launcher);
  }

  /// Runs those of the plan's first `count` steps that are for `python`, in a fresh copy.
  void run_steps(const host::Python* python, std::size_t count) {
    if (python != nullptr) begin_wheel_build(plan_, *python);
    for (std::size_t index = 0; index < count; ++index) {
      if (plan_.compile[index].python != (python != nullptr ? python->name() : "")) continue;
      runner_.run(plan_.compile[index], [&](const std::string& /*output*/) {
        copy_source();
        if (python == nullptr) remove_own_subfolder(plan_.workspace.stage());
        run_steps(python, index);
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
