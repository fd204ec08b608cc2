#pragma once

// The watcher is a library that the launcher preloads into a compiler and all that it starts. It logs each
// file, program and variable that they look for. The log is shared memory, so an event costs no system call,
// and none is lost however a process ends. The library includes this header, so it holds nothing that needs
// the C++ runtime.
//
//   WatchLogHeader, then for each event: WatchEvent, its text, and zeros up to a multiple of 8 bytes

#include <cstdint>

namespace cuship::launcher {

/// Only the pages that are written take memory.
inline constexpr std::uint64_t watch_log_bytes = 512ULL << 20;

/// While this variable is set, the watcher hands nvcc's last step, the host compiler, to cuship under this
/// name.
inline constexpr const char* device_job_variable = "CUSHIP_DEVICE_JOB";
inline constexpr const char* host_stand_in_name = "cuship-host";
inline constexpr const char* host_source_suffix = ".cudafe1.cpp";

struct WatchLogHeader {
  std::uint64_t used;  ///< The bytes of events. If they outgrow the log, some were lost.
  char cuship[4096];   ///< The real path of cuship, which is not watched.
};

enum class Seen : std::uint32_t {
  lost,         ///< The process died while it wrote this event.
  start,        ///< A program has started. The text is its real path.
  shell_line,   ///< That program's first argument is -c.
  started_as,   ///< The path by which it was started.
  library,      ///< A shared library that it has loaded.
  exec,         ///< The process is about to become another program.
  exec_failed,  ///< It did not.
  read,         ///< A file was opened for reading.
  found,        ///< A path exists.
  absent,       ///< A path does not.
  written,      ///< A file was created or replaced.
  real_path,    ///< The links in a path were followed.
  listing,      ///< A folder was listed.
  variable,     ///< An environment variable was read.
  local_time,   ///< A time was turned into a date, as for __TIME__.
  fixed_time,   ///< The same in UTC, which compilers use for SOURCE_DATE_EPOCH.
  unfollowed    ///< The process did something that the log cannot express.
};

struct WatchEvent {
  Seen what;
  std::int32_t process;
  std::uint64_t text_size;
  // For `read`, these describe the file as it was opened.
  std::uint64_t inode;
  std::uint64_t size;
  std::int64_t modified;

  std::uint64_t size_in_log() const { return sizeof *this + (text_size + 7) / 8 * 8; }
};

}  // namespace cuship::launcher
