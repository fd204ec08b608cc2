#include "launcher/watch.hpp"

namespace cuship::launcher {

Watch::Watch(const LauncherSettings& settings, Environment environment, fs::path folder)
    : settings_(settings), environment_(std::move(environment)), folder_(std::move(folder)) {}

Watch::Watch(const LauncherSettings& settings) : settings_(settings) {}

Watch::~Watch() = default;

std::optional<std::string_view> Watch::events() const { return std::nullopt; }

}  // namespace cuship::launcher
