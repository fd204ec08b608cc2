#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace cuship::plan {

/// What one compile took the last time that it really ran.
struct CompileCost {
  std::int64_t milliseconds = 0;
  std::uint64_t memory = 0;  ///< The peak of its largest process.
};

/// What one build of a variant leaves for the next.
struct Measurements {
  std::map<std::string, CompileCost> compiles;  ///< By object name.
  std::uint64_t cache_bytes = 0;                ///< The cache entries that the build used.
  std::uint64_t archive_bytes = 0;              ///< The largest archive of the last release.
};

/// {"schema": 1, "cache_bytes", "archive_bytes", "compiles": {OBJECT: {"milliseconds", "memory"}}}
std::string to_json_text(const Measurements& measurements);
/// Throws an input error that names `origin`.
Measurements parse_measurements(std::string_view text, const std::string& origin);

}  // namespace cuship::plan
