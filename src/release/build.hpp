#pragma once

// Runs a plan.

#include <optional>

#include "release/outcome.hpp"
#include "release/session.hpp"
#include "release/shard_files.hpp"

namespace cuship::release {

struct BuildOptions {
  fs::path out = "dist";
  std::optional<Shard> shard;  ///< Compile this share into the cache, and make no release.
  /// The times by which shards are split. Every shard must be given the same, so never the cache's own.
  plan::Measurements timings;
  std::optional<fs::path> merge;  ///< A folder of shard files to take into the cache first.
  bool prune_cache = false;
};

/// A build that fails returns, with `failure` set; only an interruption throws.
Outcome build(const plan::Plan& plan, const BuildOptions& options, const Observer& observer);

/// Configures the project and audits the list that it would really compile against the gates in its source.
/// Compiles nothing. Fails as build() does.
Outcome audit_configured(const plan::Plan& plan, const Observer& observer);

}  // namespace cuship::release
