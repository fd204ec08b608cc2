#pragma once

// A build has one slot for each compile that its cores and memory can hold at once. Every compile takes one.
// The tools inside an nvcc take turns in that slot, and also borrow any that is idle, so that a file's
// architectures compile side by side exactly when there is room.

#include <atomic>
#include <memory>
#include <thread>

#include "base/system.hpp"
#include "launcher/queue.hpp"

namespace cuship::launcher {

/// It holds no slot until it has taken one, and then keeps that for as long as it lasts.
class Slot {
 public:
  explicit Slot(const LauncherSettings& settings) : settings_(settings) {}
  ~Slot();
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  /// Waits for any of the build's slots, unless it has one.
  void take();
  /// The same, but after the compiles that are ahead of `place`. It gives up, and returns false, if the queue
  /// is closed.
  bool take_in_turn(const PlaceInQueue& place);
  /// For a tool inside nvcc. It waits for the lock `own_turn`, or for a slot that no compile is waiting for.
  void take_or_borrow(const fs::path& own_turn);

 private:
  bool try_lock(const fs::path& file);
  bool try_any();

  const LauncherSettings& settings_;
  std::unique_ptr<FileLock> lock_;
  std::atomic<bool> finished_ = false;
  std::thread returner_;  ///< It gives a borrowed slot back as soon as the compile's own is free.
};

}  // namespace cuship::launcher
