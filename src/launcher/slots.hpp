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

class Slot {
 public:
  /// For a compile. It waits in the queue, and then for one of the build's slots. Throws QueueClosed.
  Slot(const LauncherSettings& settings, const PlaceInQueue& place);
  /// For a tool inside nvcc. It waits for the lock `own_turn`, or for a slot that no compile is waiting for.
  Slot(const LauncherSettings& settings, const fs::path& own_turn);
  ~Slot();
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

 private:
  bool take(const fs::path& file);
  bool take_any(const LauncherSettings& settings);

  std::unique_ptr<FileLock> lock_;
  std::atomic<bool> finished_ = false;
  std::thread returner_;  ///< It gives a borrowed slot back as soon as the compile's own is free.
};

}  // namespace cuship::launcher
