#include "build/schedule.hpp"

namespace cuship::build {
namespace {

std::int64_t guess_cost(const compiler::CompileCommand& command, const fs::path& build_folder) {
  std::error_code missing;
  const std::uintmax_t size = !build_folder.empty() && is_within(command.file, build_folder)
                                  ? 0
                                  : fs::file_size(command.file, missing);
  const auto bytes = static_cast<std::int64_t>(missing ? 0 : std::min<std::uintmax_t>(size, 500'000));
  return command.is_cuda() ? 15'000 + bytes / 2 : 1'000 + bytes / 20;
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

std::vector<Strings> split_into_shards(const Costs& costs, int count) {
  std::vector<Strings> shards(static_cast<std::size_t>(count));
  std::vector<std::int64_t> loads(shards.size());
  for (const std::string& object : longest_first(costs)) {
    const auto lightest =
        static_cast<std::size_t>(std::min_element(loads.begin(), loads.end()) - loads.begin());
    shards[lightest].push_back(object);
    loads[lightest] += std::max<std::int64_t>(costs.at(object), 1);
  }
  return shards;
}

launcher::ShardShare share_of_command(plan::Shard shard, const plan::Measurements& timings,
                                      const fs::path& build_folder) {
  Costs objects;
  for (const auto& [object, cost] : timings.compiles) {
    if (cost.cuda) objects[to_text(build_folder / to_path(object))] = cost.milliseconds;
  }
  Costs sources;
  for (const auto& entry : fs::recursive_directory_iterator(build_folder)) {
    if (entry.path().extension() == ".cu" && entry.is_regular_file())
      sources[to_text(entry.path().filename())] += guess_cost({.file = entry.path(), .argv = {"nvcc"}}, {});
  }
  launcher::ShardShare share{shard.index, shard.count};
  for (const Costs& costs : {objects, sources}) {
    int index = 0;
    for (const Strings& names : split_into_shards(costs, shard.count)) {
      ++index;
      for (const std::string& name : names) share.owners[name] = index;
    }
  }
  return share;
}

}  // namespace cuship::build
