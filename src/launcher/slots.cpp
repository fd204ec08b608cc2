#include "launcher/slots.hpp"

namespace cuship::launcher {
namespace {

/// A hit holds its slot for a few milliseconds and a compile for minutes, so the pauses grow.
void poll_until(const std::function<bool()>& is_done) {
  using std::chrono::microseconds;
  for (microseconds pause(250); !is_done(); pause = std::min(2 * pause, microseconds(10'000)))
    std::this_thread::sleep_for(pause);
}

}  // namespace

Slot::~Slot() {
  finished_ = true;
  if (returner_.joinable()) returner_.join();
}

void Slot::take() {
  poll_until([&] { return lock_ || try_any(); });
}

bool Slot::take_in_turn(const PlaceInQueue& place) {
  poll_until([&] {
    place.wait_until_first();
    return queue_is_closed(settings_) || try_any();
  });
  return lock_ != nullptr;
}

void Slot::take_or_borrow(const fs::path& own_turn) {
  bool has_own = false;
  poll_until([&] {
    has_own = try_lock(own_turn);
    return has_own || (queue_is_empty(settings_) && try_any());
  });
  if (has_own) return;
  returner_ = std::thread([this, own_turn] { poll_until([&] { return finished_ || try_lock(own_turn); }); });
}

bool Slot::try_any() {
  for (int slot = 0; slot < settings_.compiles_at_once; ++slot) {
    if (try_lock(settings_.slots() / std::to_string(slot))) return true;
  }
  return false;
}

bool Slot::try_lock(const fs::path& file) {
  auto lock = std::make_unique<FileLock>(file, std::try_to_lock);
  if (!lock->held()) return false;
  lock_ = std::move(lock);
  return true;
}

}  // namespace cuship::launcher
