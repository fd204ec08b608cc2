#include "host/preload_folder.hpp"

namespace cuship::host {

std::optional<fs::path> preload_folder() { return std::nullopt; }

}  // namespace cuship::host
