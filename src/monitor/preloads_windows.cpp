#include "monitor/preloads.hpp"

namespace cuship::monitor {

fs::path install_preloads() { return {}; }

}  // namespace cuship::monitor
