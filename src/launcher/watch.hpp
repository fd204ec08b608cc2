#pragma once

// Watching commands, and what was seen of them. Only Linux can do it; see launcher/watcher/watch_log.hpp.

#include <set>

#include "launcher/settings.hpp"
#include "launcher/watcher/watch_log.hpp"

namespace cuship::launcher {

/// What the commands of one Watch looked for, less the temporary files that they made themselves.
struct Sightings {
  struct Path {
    bool found = false;
    bool absent = false;
    bool by_preprocessor = false;  ///< The compiler proper or the assembler asked for it.
    bool followed = false;         ///< Its real path was taken.
    bool listed = false;
    bool read_in_two_states = false;
    std::optional<WatchEvent> read;
  };

  /// Why the commands may have read something that is not here.
  std::optional<std::string> gap;
  /// A file that the compiler added to, or an open one that it read. No second run would do the same.
  std::optional<std::string> stream;
  bool saw_compiler = false;
  std::map<std::string, Path> paths;
  std::set<std::string> programs;  ///< The names that may have been looked up on PATH.
  std::set<std::string> libraries;
  std::set<std::string> variables;
  std::set<std::string> outputs;  ///< The files that were written and are still there.
  std::int64_t start = 0;  ///< A file that was changed after this time may have changed under the commands.

  /// Takes `file` out of the outputs, by whatever path it was written. A newer Clang makes it absolute.
  void forget_output(const std::string& file);
};

class Watch {
 public:
  /// The commands will run in `folder`, and start from `environment`.
  Watch(const LauncherSettings& settings, Environment environment, fs::path folder = {});
  /// Joins the watch that this process runs under, and sees what it sees from now on.
  explicit Watch(const LauncherSettings& settings);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// A command that has these variables is watched. There are none where that cannot be done.
  const Environment& variables() const { return variables_; }
  /// A file whose path starts so is temporary, as nvcc's own are, unless it is still there at the end.
  void expect_temporaries(std::string prefix) { temporary_prefixes_.push_back(std::move(prefix)); }

  Sightings sightings() const;

 private:
  void map_log();
  /// The events of the log. Nothing if there is no log, or it has overflowed.
  std::optional<std::string_view> events() const;

  const LauncherSettings& settings_;
  Environment environment_;
  fs::path folder_;
  Environment variables_;
  Strings temporary_prefixes_;
  std::int64_t start_ = 0;
  std::uint64_t first_event_ = 0;  ///< Its offset among the log's events.
  int file_ = -1;
  WatchLogHeader* log_ = nullptr;
};

}  // namespace cuship::launcher
