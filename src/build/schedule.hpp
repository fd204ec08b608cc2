#pragma once

// Which compiles go first, and which shard takes each.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/compile_commands.hpp"
#include "launcher/settings.hpp"
#include "plan/measurements.hpp"
#include "plan/shard.hpp"

namespace cuship::build {

/// Milliseconds, by object name.
using Costs = std::map<std::string, std::int64_t>;

/// Measured where `measured` has it; otherwise estimated from the file's language and size, scaled to the
/// measured ones. The same in every checkout of one commit: files under `build_folder` count as empty.
Costs estimate_costs(const std::vector<compiler::CompileCommand>& commands,
                     const plan::Measurements& measured, const fs::path& build_folder);

Strings longest_first(const Costs& costs);

/// Deals the objects to `count` shards, each time giving the longest that is left to the lightest shard.
std::vector<Strings> split_into_shards(const Costs& costs, int count);

/// One shard's part of a `command`, which runs in a copy of the source at `build_folder`. Objects go by their
/// `timings`, and other CUDA files by their sizes.
launcher::ShardShare share_of_command(plan::Shard shard, const plan::Measurements& timings,
                                      const fs::path& build_folder);

}  // namespace cuship::build
