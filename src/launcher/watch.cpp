#include "launcher/watch.hpp"

#include <cstring>
#include <unordered_map>

#include "compiler/device_tool_line.hpp"
#include "compiler/interception.hpp"

namespace cuship::launcher {
namespace {

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// Only programs that are known to reach files and variables through the C library count as watched. A shell
/// reads its variables directly, so it counts only while it runs a line of nvcc's.
enum class Role { unknown, nvcc, driver, preprocessor, device_tool, shell, line_of_nvcc };

Role role_of(const std::string& program) {
  const std::string_view name = name_in(program);
  if (name == "nvcc") return Role::nvcc;
  if (name == "cc1" || name == "cc1plus" || name == "as" || name.ends_with("-as")) return Role::preprocessor;
  if (name == "ptxas" || name == "fatbinary") return Role::device_tool;  // Clang runs these itself.
  if (name == "dash" || name == "bash") return Role::shell;
  if (!compiler::names_compiler(program.c_str()) || name.ends_with("ccache")) return Role::unknown;
  return contains(name, "clang") ? Role::preprocessor : Role::driver;
}

class LogReader {
 public:
  LogReader(const LauncherSettings& settings, Sightings& seen) : settings_(settings), seen_(seen) {}

  void read(std::string_view events) {
    while (!events.empty()) {
      WatchEvent event{};
      std::memcpy(&event, events.data(), std::min(sizeof event, events.size()));
      if (event.what == Seen::lost || event.size_in_log() > events.size())
        return note_gap("a program ended while it was watched");
      take(event, events.substr(sizeof event, event.text_size));
      events.remove_prefix(event.size_in_log());
    }
    if (processes_.empty()) note_gap("it cannot be watched");
    for (const auto& [number, process] : processes_) {
      if (process.execs > process.starts) note_gap(process.next + " cannot be watched");
      if (process.role == Role::shell) note_gap("it runs a script");
    }
  }

  std::unordered_map<std::string_view, Sightings::Path> paths;
  std::set<std::string_view> written;

 private:
  struct Process {
    Role role = Role::unknown;  ///< It is unknown also in a fork that has not become another program.
    int execs = 0;
    int starts = 0;
    std::string next;
  };

  void note_gap(const std::string& why) {
    if (!seen_.gap) seen_.gap = why;
  }

  bool is_cuship(std::string_view path) const {
    std::error_code absent;
    return fs::equivalent(to_path(path), settings_.cuship, absent);
  }

  void take_start(Process& process, std::string_view program) {
    if (process.role == Role::shell) note_gap("it runs a script");
    ++process.starts;
    process.role = role_of(std::string(program));
    has_nvcc_ = has_nvcc_ || process.role == Role::nvcc;
    if (process.role == Role::unknown) note_gap("it runs " + std::string(name_in(program)));
    if (process.role == Role::driver || process.role == Role::preprocessor) seen_.saw_compiler = true;
    paths[program].found = true;
  }

  void take_path(const WatchEvent& event, std::string_view text, Role role) {
    Sightings::Path& path = paths[text];
    (event.what == Seen::absent ? path.absent : path.found) = true;
    path.by_preprocessor = path.by_preprocessor || role == Role::preprocessor;
    path.followed = path.followed || event.what == Seen::real_path;
    path.listed = path.listed || event.what == Seen::listing;
    if (event.what != Seen::read) return;
    if (path.read && std::tie(path.read->inode, path.read->size, path.read->modified) !=
                         std::tie(event.inode, event.size, event.modified))
      path.read_in_two_states = true;
    path.read = event;
  }

  void take(const WatchEvent& event, std::string_view text) {
    Process& process = processes_[event.process];
    switch (event.what) {
      case Seen::start:
        return take_start(process, text);
      case Seen::shell_line:
        if (process.role == Role::shell && has_nvcc_) process.role = Role::line_of_nvcc;
        return;
      case Seen::exec:
      case Seen::exec_failed:
        if (!is_cuship(text)) process.execs += event.what == Seen::exec ? 1 : -1;
        process.next = name_in(text);
        return;
      case Seen::started_as:
        paths[text].found = true;
        return;
      case Seen::library:
        if (to_path(text) == settings_.watcher) return;
        seen_.libraries.emplace(name_in(text));
        paths[text].found = true;
        return;
      case Seen::written:
        written.insert(text);
        return;
      case Seen::variable:
        // Clang reads this whether or not the source asks for the date.
        if (text != "SOURCE_DATE_EPOCH") seen_.variables.emplace(text);
        return;
      case Seen::fixed_time:
        seen_.variables.emplace("SOURCE_DATE_EPOCH");
        return;
      case Seen::local_time:
        return note_gap("it holds the time of day");
      case Seen::unfollowed:
        if (process.role == Role::driver || process.role == Role::preprocessor) seen_.stream = text;
        return note_gap("it uses " + std::string(text) + " in a way that cannot be recorded");
      default:
        return take_path(event, text, process.role);
    }
  }

  const LauncherSettings& settings_;
  Sightings& seen_;
  std::map<int, Process> processes_;
  bool has_nvcc_ = false;
};

/// Whether `path` describes the machine or the process, or is a device that holds nothing.
bool is_system_state(std::string_view path) {
  constexpr std::string_view devices[] = {"/dev/null", "/dev/tty", "/dev/urandom"};
  return has(devices, path) || path.starts_with("/sys/") ||
         (path.starts_with("/proc/") && !contains(path, "/fd/") && !contains(path, "/cwd/") &&
          !contains(path, "/root/"));
}

bool names_open_file(std::string_view path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         (path.starts_with("/proc/") && contains(path, "/fd/"));
}

std::string without_last_slash(std::string_view path) {
  return std::string(path.size() > 1 && path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
}

}  // namespace

void Sightings::forget_output(const std::string& file) {
  std::error_code absent;
  std::erase_if(outputs, [&](const std::string& output) {
    return fs::equivalent(to_path(output), to_path(file), absent);
  });
}

Sightings Watch::sightings() const {
  Sightings seen{.start = start_};
  LogReader reader(settings_, seen);
  reader.read(events().value_or(""));
  const auto value_of = [&](const char* name) {
    return environment_.contains(name) ? environment_.at(name) : "";
  };
  const auto exists = [&](std::string_view path) {
    return file_state(to_text(folder_ / to_path(path))).kind != FileState::Kind::absent;
  };
  for (const std::string_view path : reader.written) {
    if (!is_system_state(path) && exists(path)) seen.outputs.emplace(path);
  }
  // Tools look at their working folder and at the one for temporary files, which differ from build to build.
  const Strings places = {to_text(folder_.empty() ? fs::current_path() : folder_), value_of("PWD"),
                          without_last_slash(value_of("TMPDIR")), "/tmp"};
  const std::string inside = to_text(settings_.inside_nvcc()) + "/";
  std::set<std::string, std::less<>> search_path;
  for (const std::string& folder : split(value_of("PATH"), ":"))
    search_path.insert(without_last_slash(folder));

  for (const auto& [path, sighting] : reader.paths) {
    if (names_open_file(path)) {
      if (sighting.read) seen.gap = "it reads " + seen.stream.emplace(path);
      continue;
    }
    const auto starts = [&](const std::string& prefix) { return path.starts_with(prefix); };
    const bool is_temporary = std::ranges::any_of(temporary_prefixes_, starts) ||
                              name_in(path).starts_with(compiler::nvcc_temporary_prefix);
    if (path.empty() || reader.written.contains(path) || is_system_state(path) || starts(inside) ||
        has(places, without_last_slash(path)) || (is_temporary && !exists(path) && sighting.found))
      continue;
    const std::string_view name = name_in(path);
    if (name.size() < path.size() && !name.empty() && !sighting.read &&
        search_path.contains(without_last_slash(path.substr(0, path.size() - name.size() - 1))))
      seen.programs.emplace(name);
    seen.paths.emplace(path, sighting);
  }
  return seen;
}

}  // namespace cuship::launcher
