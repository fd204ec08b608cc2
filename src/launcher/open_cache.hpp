#pragma once

#include "base/redaction.hpp"
#include "cache/digests.hpp"
#include "launcher/settings.hpp"

namespace cuship::launcher {

/// The cache of a build that has one, for the length of one process's work.
struct OpenCache {
  /// By default, the remote storage is what this process's environment names.
  explicit OpenCache(const LauncherSettings& its_settings,
                     std::string remote = get_env(remote_cache_variable).value_or(""))
      : settings(its_settings),
        store(settings.store.value(), std::move(remote)),
        // Windows cannot show that a file is unchanged well enough to trust that from one build to the next.
        digests(on_windows ? settings.workspace / "digests"
                           : cache::LocalStore(settings.store->folder).digests_file()) {}

  const LauncherSettings& settings;
  cache::Store store;
  cache::Digests digests;
};

}  // namespace cuship::launcher
