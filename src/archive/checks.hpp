#pragma once

// Checks on an archive that has been written.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "archive/entry.hpp"
#include "archive/writer.hpp"
#include "base/finding.hpp"

namespace cuship::archive {

/// Reads `file` back and compares names, types, modes, link targets and every byte with `entries`.
/// Each difference is an error of the rule archive-mismatch. `on_read` gets the size of each block compared.
Findings compare_archive(const fs::path& file, const Entries& entries, const std::string& prefix = {},
                         const std::function<void(std::uint64_t bytes)>& on_read = {});

/// GitHub refuses a release asset of this size or more.
inline constexpr std::uint64_t asset_limit = std::uint64_t{2} << 30;

/// An error (asset-too-large, over-budget) that says how far over `written` is, and lists the largest files.
Findings check_size(const Written& written, const Entries& entries, std::optional<std::uint64_t> budget = {});

}  // namespace cuship::archive
