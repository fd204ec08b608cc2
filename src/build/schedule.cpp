#include "build/schedule.hpp"
#include <queue>
#include "base/own_folder.hpp"
#include "launcher/shard_share.hpp"

namespace cuship::build {
namespace {

std::int64_t guess_cost(const compiler::CompileCommand& command, const fs::path& build_folder) {
  std::error_code missing;
  const std::uintmax_t size = !build_folder.empty() && is_within(command.file, build_folder)
                                  ? 0
                                  : fs::file_size(command.file, missing);
  const auto bytes = static_cast<std::int64_t>(missing ? 0 : std::min<std::uintmax_t>(size, 500'000));
  if (!command.is_cuda()) return 1'000 + bytes / 20;
  return (15'000 + bytes / 2) * std::ssize(compiler::device_passes_of(command.argv));
}

}  // namespace

Costs estimate_costs(const std::vector<compiler::CompileCommand>& commands,
                     const plan::Measurements& measured, const fs::path& build_folder) {
  struct Totals {
    std::int64_t measured = 0;
    std::int64_t guessed = 0;
  };
  std::map<bool, Totals> by_language;
  Costs costs;
  for (const compiler::CompileCommand& command : commands) {
    const auto known = measured.compiles.find(command.output);
    if (known == measured.compiles.end()) continue;
    costs[command.output] = known->second.milliseconds;
    Totals& totals = by_language[command.is_cuda()];
    totals.measured += known->second.milliseconds;
    totals.guessed += guess_cost(command, build_folder);
  }
  for (const compiler::CompileCommand& command : commands) {
    if (costs.contains(command.output)) continue;
    const Totals& totals = by_language[command.is_cuda()];
    const std::int64_t guess = guess_cost(command, build_folder);
    costs[command.output] = totals.guessed > 0 ? guess * totals.measured / totals.guessed : guess;
  }
  return costs;
}

Strings longest_first(const Costs& costs) {
  Strings objects;
  for (const auto& [object, cost] : costs) objects.push_back(object);
  std::ranges::stable_sort(objects, std::greater{},
                           [&](const std::string& object) { return costs.at(object); });
  return objects;
}

std::map<std::string, launcher::Owners> deal_out(const Costs& costs, const std::map<std::string, int>& archs,
                                                 const Deal& deal) {
  // Each shard that shares a file preprocesses all of it, so a small excess is the lesser cost.
  constexpr double excess_allowed = 0.03;
  constexpr double clearly_longer = 1.25;
  // The last shard also searches the source for gates, which takes about this part of a cold build.
  constexpr double search = 0.005;
  std::priority_queue<std::tuple<double, std::string, int>> left;
  double even_share = 0;
  for (const auto& [file, cost] : costs)
    even_share += static_cast<double>(std::max<std::int64_t>(cost, 1)) / deal.shard.count;
  for (const auto& [file, cost] : costs) {
    const auto time = static_cast<double>(std::max<std::int64_t>(cost, 1));
    const bool can_share = archs.contains(file) && (deal.shards_meet || time > clearly_longer * even_share);
    left.emplace(time, file, can_share ? archs.at(file) : 1);
  }
  std::map<std::string, launcher::Owners> owners;
  std::vector<double> loads(static_cast<std::size_t>(deal.shard.count));
  loads.back() = search * even_share * deal.shard.count;
  while (!left.empty()) {
    const auto [time, file, parts] = left.top();
    left.pop();
    const auto lightest = std::ranges::min_element(loads);
    const double room = even_share * (1 + excess_allowed) - *lightest;
    const int taken = time <= room ? parts : std::clamp(static_cast<int>(room / time * parts), 1, parts);
    owners[file].insert(owners[file].end(), taken, static_cast<int>(lightest - loads.begin()) + 1);
    *lightest += time * taken / parts;
    if (taken < parts) left.emplace(time * (parts - taken) / parts, file, parts - taken);
  }
  return owners;
}

launcher::ShardShare share_of_unlisted(const Deal& deal, const plan::Measurements& timings,
                                       const fs::path& source_folder, const fs::path& build_folder,
                                       int archs) {
  std::map<std::string, int> shareable;
  Costs objects;
  for (const auto& [object, cost] : timings.compiles) {
    const std::string path = launcher::full_path_of(build_folder, object);
    objects[path] = cost.milliseconds;
    if (cost.cuda) shareable[path] = archs;
  }
  // Much of a project's C++ may never be compiled, so it must not upset the deal of the CUDA files.
  Costs cuda;
  Costs cpp;
  walk_folder(source_folder, [&](const fs::directory_entry& entry) {
    const bool is_cuda = entry.path().extension() == ".cu";
    const std::string name = to_text(entry.path().filename());
    if ((is_cuda || launcher::is_cpp_source(entry.path())) && entry.is_regular_file())
      (is_cuda ? cuda : cpp)[name] +=
          guess_cost({.file = entry.path(), .argv = {is_cuda ? "nvcc" : "c++"}}, {});
    if (is_cuda) shareable[name] = archs;
    return name != ".git" && !is_own_folder(entry.path());
  });
  launcher::ShardShare share{deal.shard.index, deal.shard.count, deal_out(objects, shareable, deal),
                             deal_out(cuda, shareable, deal), true};
  share.sources.merge(deal_out(cpp, {}, deal));
  // The build for a later Python finds a file's kernels in the shard that has compiled them.
  for (const auto& [object, cost] : timings.compiles) {
    if (!cost.source.empty())
      share.objects.emplace(launcher::full_path_of(source_folder, cost.source),
                            share.objects.at(launcher::full_path_of(build_folder, object)));
  }
  return share;
}

Deal deal_for(const plan::CompilePlan& plan, plan::Shard shard) {
  return {shard, plan.cache.value().writes_remote};
}

}  // namespace cuship::build
