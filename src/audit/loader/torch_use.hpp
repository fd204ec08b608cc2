#pragma once

// What a wheel's binaries take from PyTorch, and which versions of it the wheel allows.

#include "audit/scan/inventory.hpp"
#include "audit/scan/package.hpp"

namespace cuship::audit {

struct TorchUse {
  enum class Kind {
    none,
    stable,  ///< It calls only the C functions that later versions keep.
    cpp,     ///< It calls the C++ API, and so loads only with the release that it was built against.
  };

  Kind kind = Kind::none;
  std::string file;  ///< One that does so.
  /// Whether those calls pass the std::string of libstdc++'s C++11 ABI. Unset if none shows it.
  std::optional<bool> cxx11_abi;
};

/// `binaries` are those of one tree. What they define among themselves does not count.
TorchUse torch_use_of(const std::vector<const InventoryFile*>& binaries);

/// Whether no requirement that always holds rules out this release of torch, such as 2.9.
bool admits_torch(const Package& package, const Version& release);

/// Whether its requirements allow only one release of torch wherever it is installed.
bool holds_torch_to_one_release(const Package& package);

}  // namespace cuship::audit
