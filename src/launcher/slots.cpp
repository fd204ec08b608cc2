#include "launcher/slots.hpp"

namespace cuship::launcher {
namespace {

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

}  // namespace

Slot::Slot(const LauncherSettings& settings, const PlaceInQueue& place) {
  for (;; pause_briefly()) {
    place.wait_until_first();
    if (take_any(settings)) return;
  }
}

Slot::Slot(const LauncherSettings& settings, const fs::path& own_turn) {
  for (;; pause_briefly()) {
    if (take(own_turn)) return;
    if (queue_is_empty(settings) && take_any(settings)) break;
  }
  returner_ = std::thread([this, own_turn] {
    while (!finished_ && !take(own_turn)) pause_briefly();
  });
}

Slot::~Slot() {
  finished_ = true;
  if (returner_.joinable()) returner_.join();
}

bool Slot::take_any(const LauncherSettings& settings) {
  for (int slot = 0; slot < settings.compiles_at_once; ++slot) {
    if (take(settings.slots() / std::to_string(slot))) return true;
  }
  return false;
}

bool Slot::take(const fs::path& file) {
  auto lock = std::make_unique<FileLock>(file, std::try_to_lock);
  if (!lock->held()) return false;
  lock_ = std::move(lock);
  return true;
}

}  // namespace cuship::launcher
