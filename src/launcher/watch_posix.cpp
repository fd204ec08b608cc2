#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "compiler/interception.hpp"
#include "launcher/watch.hpp"

namespace cuship::launcher {
namespace {

std::int64_t nanoseconds_by(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

Watch::Watch(const LauncherSettings& settings, Environment environment, fs::path folder)
    : settings_(settings),
      environment_(std::move(environment)),
      folder_(std::move(folder)),
      start_(nanoseconds_by(CLOCK_REALTIME)) {
  if (settings.watcher.empty()) return;
  file_ = memfd_create("cuship-watch", MFD_CLOEXEC);
  if (file_ < 0 || ftruncate(file_, watch_log_bytes) != 0) return;
  map_log();
  if (log_ == nullptr) return;
  to_text(settings.cuship).copy(log_->cuship, sizeof log_->cuship - 1);
  // The interceptor has done its work, and would only take time to load.
  Strings preloaded = split(environment_.contains("LD_PRELOAD") ? environment_.at("LD_PRELOAD") : "", ": ");
  std::erase_if(preloaded, [&](const std::string& library) {
    return is_within(to_path(library), settings.watcher.parent_path());
  });
  preloaded.push_back(to_text(settings.watcher));
  variables_ = {{"LD_PRELOAD", join(preloaded, ":")},
                {compiler::watch_log_variable, fmt::format("/proc/{}/fd/{}", getpid(), file_)}};
  // Files are dated by a clock that ticks every few milliseconds. Once it has passed the start, every edit
  // shows.
  for (int turn = 0; turn < 20 && nanoseconds_by(CLOCK_REALTIME_COARSE) <= start_; ++turn)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Watch::Watch(const LauncherSettings& settings)
    : settings_(settings),
      environment_(current_environment()),
      start_(nanoseconds_by(CLOCK_REALTIME)),
      file_(open(get_env(compiler::watch_log_variable).value_or("").c_str(), O_RDWR | O_CLOEXEC)) {
  map_log();
  if (log_ != nullptr) first_event_ = log_->used;
}

void Watch::map_log() {
  void* memory = mmap(nullptr, watch_log_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (memory != MAP_FAILED) log_ = static_cast<WatchLogHeader*>(memory);
}

Watch::~Watch() {
  if (log_ != nullptr) munmap(log_, watch_log_bytes);
  if (file_ >= 0) close(file_);
}

std::optional<std::string_view> Watch::events() const {
  if (log_ == nullptr || log_->used > watch_log_bytes - sizeof *log_) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(log_ + 1), log_->used).substr(first_event_);
}

}  // namespace cuship::launcher
