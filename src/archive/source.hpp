#pragma once

#include <cstdint>
#include <span>

#include "archive/entry.hpp"

namespace cuship::archive {

/// Fills `into` from the file of `entry`, starting at `offset`. Safe from any thread. Throws if the file
/// cannot be read, or no longer has the entry's size and time.
void read_source(const Entry& entry, std::uint64_t offset, std::span<char> into);

}  // namespace cuship::archive
