#include <fmt/format.h>

#include "base/own_folder.hpp"
#include "base/quoting.hpp"
#include "build/configure.hpp"
#include "build/driver.hpp"
#include "build/schedule.hpp"
#include "launcher/module_name.hpp"
#include "launcher/shard_share.hpp"

namespace cuship::build {
namespace {

/// Whether Ninja may start all that is ready. Compiles then wait for a slot, and hook.cmake has put the links
/// in a pool. Nothing would hold any other command back, so there must be few of those.
bool slots_can_bound(const plan::Plan& plan) {
  constexpr int most_other_commands = 8;
  const std::string launcher = native_line(plan::launcher_argv(plan)) + " ";
  const auto is_other = [&](const std::string& line) {
    if (line.starts_with(launcher))
      return compiler::read_compile_line(native_words(line.substr(launcher.size()))).driver ==
             compiler::Driver::other;
    return !line.starts_with(": && ") && !contains(line, "\"cd . && ");  // CMake starts a link with these.
  };
  return std::ranges::count_if(split(needed_commands(plan), "\n"), is_other) <= most_other_commands;
}

class CmakeDriver : public BuildDriver {
 public:
  CmakeDriver(const plan::Plan& plan, StepRunner& runner)
      : plan_(plan), runner_(runner), step_(plan.compile.at(0)) {}

  Preview prepare() override {
    runner_.log.phase("configure", [&] { commands_ = configure(plan_, runner_.log); });
    ninja_file_ = read_ninja_file(plan_);
    const bool has_custom = has_custom_commands(ninja_file_);
    runs_nvcc_by_itself_ = plan_.variant.uses_cuda && has_custom &&
                           std::ranges::none_of(commands_, &compiler::CompileCommand::is_cuda);
    has_own_commands_ = has_custom || has_link_commands(ninja_file_);
    if (runs_nvcc_by_itself_) {
      runner_.launcher.default_archs = cuda::to_gencode_flags(plan_.pins.archs);
      runner_.launcher.default_compression = plan_.pins.compress_mode.value_or("");
    }
    return {runs_nvcc_by_itself_ ? Preview::CudaCompiles::in_custom_commands : Preview::CudaCompiles::listed,
            commands_, ninja_file_, has_own_commands_};
  }

  bool keep_share(plan::Shard shard, const plan::Measurements& timings) override {
    const Deal deal = deal_for(plan_, shard);
    const fs::path folder = plan_.workspace.build();
    if (runs_nvcc_by_itself_) {
      runner_.launcher.share = share_of_unlisted(deal, timings, plan_.source, folder, plan::passes_of(plan_));
      step_.argv.insert(step_.argv.begin() + 1, {"-k", "0"});
      return true;
    }
    launcher::ShardShare share{shard.index, shard.count};
    Strings objects;
    for (auto& [object, owners] :
         deal_out(estimate_costs(commands_, timings, folder), shareable_archs(), deal)) {
      if (!has(owners, shard.index)) continue;
      objects.push_back(object);
      if (std::ranges::count(owners, shard.index) < std::ssize(owners))
        share.objects[launcher::full_path_of(folder, object)] = std::move(owners);
    }
    runner_.log.say(fmt::format(
        "shard {} of {} has {} of {}{}, split by {}", shard.index, shard.count, objects.size(),
        count_of(commands_.size(), "object"),
        share.objects.empty() ? "" : fmt::format(" ({} for only some architectures)", share.objects.size()),
        timings.compiles.empty() ? "an estimate" : "measured times"));
    runner_.launcher.share = std::move(share);
    step_ = plan::ninja_step(plan_, objects);
    return !objects.empty();
  }

  void compile(const plan::Measurements& measured) override {
    const plan::Parallelism& parallelism = runner_.parallelism;
    const bool order_matters = parallelism.jobs > 1 && std::ssize(commands_) > parallelism.jobs;
    CompileOrder order;
    // With threads there are more slots than jobs, and an nvcc that has no stand-ins takes only one.
    if (order_matters && parallelism.nvcc_threads == 1 && slots_can_bound(plan_))
      order = {longest_first(estimate_costs(commands_, measured, plan_.workspace.build())), ninja_file_};
    runner_.forecast = {of_this_build(measured), plan::passes_of(plan_)};
    runner_.run(step_, std::bind_front(&CmakeDriver::clear_after_kill, this), std::move(order));
  }

 private:
  /// Leaves out the objects that are no longer built, or that other shards build.
  plan::Measurements of_this_build(const plan::Measurements& measured) const {
    if (runs_nvcc_by_itself_) return plan_.is_shard ? plan::Measurements{} : measured;
    plan::Measurements own;
    for (const compiler::CompileCommand& command : commands_) {
      const auto known = measured.compiles.find(command.output);
      if (known != measured.compiles.end() && (!plan_.is_shard || has(step_.argv, command.output)))
        own.compiles.insert(*known);
    }
    return own;
  }

  /// The number of architectures of each object whose nvcc gets the stand-ins.
  std::map<std::string, int> shareable_archs() const {
    std::map<std::string, int> archs;
    if (on_windows && !runner_.launcher.fingerprint) return archs;
    for (const compiler::CompileCommand& command : commands_) {
      if (!command.is_cuda() || !std::ranges::any_of(command.argv, compiler::is_nvcc)) continue;
      archs[command.output] = plan_.variant.force_archs
                                  ? plan::passes_of(plan_)
                                  : static_cast<int>(compiler::device_passes_of(command.argv).size());
    }
    return archs;
  }

  /// Ninja makes the output of a failed job again. A project's own command may run a tool that does not.
  void clear_after_kill(const std::string& output) {
    if (!has_own_commands_ || has(commands_, output, &compiler::CompileCommand::output)) return;
    remove_own_subfolder(plan_.workspace.build());
    fs::create_directories(plan_.workspace.build());
    launcher::forget_module_names(runner_.launcher);
    configure(plan_, runner_.log);
  }

  const plan::Plan& plan_;
  StepRunner& runner_;
  plan::Step step_;
  std::vector<compiler::CompileCommand> commands_;
  std::string ninja_file_;
  bool has_own_commands_ = false;
  bool runs_nvcc_by_itself_ = false;
};

}  // namespace

std::unique_ptr<BuildDriver> make_cmake_driver(const plan::Plan& plan, StepRunner& runner) {
  return std::make_unique<CmakeDriver>(plan, runner);
}

}  // namespace cuship::build
