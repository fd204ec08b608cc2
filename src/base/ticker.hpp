#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "base/system.hpp"

namespace cuship {

/// Calls `tick` on a thread of its own, four times a second, for as long as this lasts. `tick` must not
/// throw.
class Ticker {
 public:
  explicit Ticker(std::function<void()> tick)
      : tick_(std::move(tick)), thread_(background_thread([this] { keep_ticking(); })) {}
  ~Ticker() {
    const std::scoped_lock lock(mutex_);
    ends_ = true;
    is_over_.notify_all();
  }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

 private:
  void keep_ticking() {
    std::unique_lock lock(mutex_);
    while (!is_over_.wait_for(lock, std::chrono::milliseconds(250), [this] { return ends_; })) tick_();
  }

  const std::function<void()> tick_;
  std::mutex mutex_;
  std::condition_variable is_over_;
  bool ends_ = false;
  std::jthread thread_;
};

}  // namespace cuship
