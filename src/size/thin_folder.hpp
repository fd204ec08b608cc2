#pragma once

// Thins the binaries of a folder for some GPUs.

#include <set>
#include <string>
#include <vector>

#include "audit/audit.hpp"
#include "base/files.hpp"

namespace cuship::size {

struct Thinned {
  std::set<std::string> files;  ///< Those that were written, by their names in the folder.
  audit::Origins origins;       ///< Of the modules that lost images, by their new marks.
  Findings findings;            ///< Notes on what was left whole.
};

/// `inventory` is a scan of `folder` alone. Each binary there that has images to lose is written to its name
/// under `to`, and read back. Modules that `provenance` knows to be NVIDIA's stay whole. Throws a failed
/// check if a GPU would run anything else than before.
Thinned thin_folder(const fs::path& folder, const audit::Inventory& inventory, const std::vector<int>& gpus,
                    const fs::path& to, const audit::Provenance& provenance, int threads);

}  // namespace cuship::size
