#pragma once

// A shard's result is one tar: the cache entries that it used under ccache/, and its timings.json.

#include "release/cache_keeper.hpp"
#include "release/session.hpp"

namespace cuship::release {

struct Shard {
  int index = 1;  ///< From 1.
  int count = 1;
};

/// "2/8". Throws an input error.
Shard parse_shard(std::string_view text);

/// Writes PROJECT-VARIANT.shard-I-of-N.tar into `folder`.
fs::path write_shard_file(const plan::Plan& plan, Shard shard, const std::vector<CacheEntry>& entries,
                          const plan::Measurements& timings, const fs::path& folder);

/// Moves the entries of the variant's shard files under `folder` into the cache, and adds their timings to
/// `measured`. A missing or damaged shard is a warning: its files are compiled here.
void merge_shard_files(Session& session, const fs::path& folder, plan::Measurements& measured);

}  // namespace cuship::release
