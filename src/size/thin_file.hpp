#pragma once

// Takes the images of other GPUs out of one binary. The kept images move to the front of their container,
// whose header gets their size, and zeros fill the rest. No offset changes, so nothing is linked again.

#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "binary/binary.hpp"

namespace cuship::size {

/// A module that loses images.
struct Cut {
  const binary::Module* module = nullptr;
  std::vector<std::size_t> kept;
};

/// Writes `bytes`, which `binary` was read from, to a new `file`. `cuts` are in file order. The zeros are
/// left as holes, where the file system has those. A PE file's checksum becomes 0, which stands for none.
void write_thinned(std::string_view bytes, const binary::Binary& binary, const std::vector<Cut>& cuts,
                   const fs::path& file);

/// Reads both files afresh, and says how `part` differs from `whole` for these GPUs. It is empty if each GPU
/// has the same candidates and the same choice in every module, byte for byte, and nothing else has changed.
std::string difference_on(const std::vector<int>& gpus, std::string_view whole, std::string_view part);

}  // namespace cuship::size
