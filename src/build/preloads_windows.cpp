#include "build/preloads.hpp"

namespace cuship::build {

fs::path install_preloads() { return {}; }

}  // namespace cuship::build
