#pragma once

// From a stage to checked archives. They stay in the workspace until everything has passed.

#include <vector>

#include "archive/entry.hpp"
#include "audit/audit.hpp"
#include "release/bundle.hpp"
#include "release/session.hpp"

namespace cuship::release {

struct PackedArchive {
  archive::Written written;
  archive::Entries entries;  ///< Without the prefix.
  bool companion = false;
};

struct Package {
  Bundle bundle;
  std::vector<PackedArchive> archives;
};

/// The time of every member: SOURCE_DATE_EPOCH if the user set it, else a fixed one. Throws an input error.
std::int64_t archive_time(const plan::Plan& plan);

/// Bundles the runtime, audits the stage against `request`, packs, reads back, and runs the smoke command.
Package make_package(Session& session, const audit::Request& request);

}  // namespace cuship::release
