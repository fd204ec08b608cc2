#include "host/toolkit.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>
#include <sstream>

#include "base/parallel.hpp"
#include "base/quoting.hpp"
#include "host/libraries.hpp"
#include "host/platform.hpp"
#include "host/query.hpp"
#include "host/toolkit_layout.hpp"

namespace cuship::host {
namespace {

/// The nvcc that a script of the one line `exec /path/nvcc "$@"` leads to; any other file as it is. Reading
/// such a wrapper is much faster than running it.
fs::path past_plain_wrapper(const fs::path& file) {
  std::error_code unreadable;
  if (fs::file_size(file, unreadable) > 1000) return file;
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  const Strings lines = split(text.str(), "\n");
  if (lines.size() != 2 || !lines[0].starts_with("#!")) return file;
  const Strings words = shell_words(lines[1]);
  const bool plain = words.size() == 3 && words[0] == "exec" && words[1].starts_with('/') &&
                     words[1].ends_with("/nvcc") && words[2] == "$@";
  return plain ? find_program(words[1]).value_or(file) : file;
}

/// conda's torch brings an nvcc and none of the runtime's headers. They may also lie outside the toolkit's
/// folder, so nvcc itself has the last word.
void require_headers(const Toolkit& toolkit) {
  if (toolkit_header(toolkit, "cuda_runtime.h")) return;
  const TempFolder scratch;
  write_file(scratch.path() / "empty.cu", "");
  const ProcessResult trial = query({to_text(toolkit.nvcc), "-M", to_text(scratch.path() / "empty.cu")});
  if (trial.ok() || !contains(trial.output, "cuda_runtime.h")) return;
  throw Error(Failure::system,
              to_text(toolkit.nvcc) + " has no cuda_runtime.h, so it is not taken for a toolkit",
              "install the runtime's headers beside it, or use another toolkit");
}

/// Gathers every nvcc in order of preference, without running any.
class NvccSearch {
 public:
  struct Candidate {
    fs::path nvcc;
    std::string found_by;
  };

  explicit NvccSearch(ToolkitSearch& search) : search_(search) {
    try {
      installed_ = installed_toolkits_folder();
    } catch (const Error&) {  // With no cache folder there is nothing in it.
      installed_.clear();
    }
  }

  std::vector<Candidate> gather() {
    look_at_compiler_variable();
    for (const char* name : {"CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"})
      look_at_variable(name);
    look_on_path();
    look_at_versioned_variables();
    look_in_active_environments();
    look_in_cache();
    for (const std::string& pattern : platform::standard_toolkit_patterns()) {
      search_.places.push_back(pattern);
      for (const fs::path& folder : expand_pattern(pattern)) add(nvcc_under(folder), pattern);
    }
    look_in_other_conda_environments();
    return candidates_;
  }

 private:
  /// Returns whether `nvcc` is set, even if it is passed over.
  bool add(const std::optional<fs::path>& nvcc, const std::string& found_by) {
    if (!nvcc) return false;
    const fs::path program = past_plain_wrapper(*nvcc);
    const fs::path file = resolved(program);
    const bool is_compiler_cache = to_text(file.stem()).ends_with("ccache");
    if (is_compiler_cache || is_unfinished(file) || has(seen_, file)) return true;
    seen_.push_back(file);
    candidates_.push_back({program, found_by});
    return true;
  }

  bool is_unfinished(const fs::path& nvcc) const {
    return !installed_.empty() && is_within(nvcc, installed_) &&
           !is_present(installed_ / *nvcc.lexically_relative(installed_).begin() / installed_marker);
  }

  void complain(const std::string& name, const std::string& value, const std::string& fault) {
    search_.problems.push_back({"toolkit-variable", fmt::format("{} is {}, which {}", name, value, fault),
                                "correct " + name + ", or unset it"});
  }

  void look_at_compiler_variable() {
    search_.places.emplace_back("CUDACXX");
    const auto value = get_env("CUDACXX");
    if (!value || !contains(lower(*value), "nvcc")) return;
    // CMake allows flags after the program.
    if (!add(find_program(*value), "CUDACXX") &&
        !add(find_program(value->substr(0, value->find(" -"))), "CUDACXX")) {
      complain("CUDACXX", *value, "is not a program");
    }
  }

  void look_at_variable(const std::string& name) {
    search_.places.push_back(name);
    const auto value = get_env(name);
    if (value && !add(nvcc_under(to_path(*value)), name)) complain(name, *value, "has no bin/nvcc");
  }

  void look_on_path() {
    search_.places.emplace_back("PATH");
    for (const std::string& folder :
         split(get_env("PATH").value_or(""), std::string(1, path_list_separator()))) {
      add(find_program("nvcc", folder), "PATH");
    }
  }

  /// NVIDIA's Windows installer leaves one for each release: CUDA_PATH_V12_4.
  void look_at_versioned_variables() {
    search_.places.emplace_back("CUDA_PATH_V*");
    constexpr std::string_view prefix = "CUDA_PATH_V";
    std::multimap<Version, std::pair<std::string, std::string>, std::greater<>> newest_first;
    for (const auto& entry : current_environment()) {
      if (!entry.first.starts_with(prefix)) continue;
      const auto version = Version::parse(replace_all(entry.first.substr(prefix.size()), "_", "."));
      if (version) newest_first.emplace(*version, entry);
    }
    for (const auto& [version, entry] : newest_first) {
      if (!add(nvcc_under(to_path(entry.second)), entry.first)) {
        complain(entry.first, entry.second, "has no bin/nvcc");
      }
    }
  }

  void look_in_environment(const fs::path& prefix, const std::string& found_by) {
    add(nvcc_under(prefix), found_by);
    for (const fs::path& folder : expand_pattern(to_text(fs::absolute(prefix) / platform::wheel_pattern()))) {
      add(nvcc_under(folder), found_by);
    }
  }

  void look_in_active_environments() {
    for (const char* name : {"CONDA_PREFIX", "VIRTUAL_ENV"}) {
      search_.places.emplace_back(name);
      if (const auto prefix = get_env(name)) look_in_environment(to_path(*prefix), name);
    }
    search_.places.emplace_back("the Python on PATH");
    for (const char* name : {"python3", "python"}) {
      const auto python = find_program(name);
      if (!python) continue;
      look_in_environment(python->parent_path().parent_path(), "the Python on PATH");
      look_in_environment(python->parent_path(), "the Python on PATH");  // Windows has no bin folder.
    }
  }

  void look_in_cache() {
    if (installed_.empty()) return;
    search_.places.push_back(to_text(installed_));
    for (const fs::path& folder : expand_pattern(to_text(installed_ / "cuda-*")))
      add(nvcc_under(folder), "cache");
  }

  void look_in_other_conda_environments() {
    const auto home = platform::home_folder();
    if (!home) return;
    search_.places.emplace_back("conda's environments");
    std::ifstream list(*home / ".conda/environments.txt");
    for (std::string line; std::getline(list, line);) {
      if (!trim(line).empty()) add(nvcc_under(to_path(trim(line))), "conda's environments");
    }
  }

  ToolkitSearch& search_;
  fs::path installed_;
  std::vector<fs::path> seen_;
  std::vector<Candidate> candidates_;
};

}  // namespace

ToolkitSearch find_toolkits() {
  ToolkitSearch search;
  const auto candidates = NvccSearch(search).gather();
  std::vector<Toolkit> toolkits(candidates.size());
  std::vector<Findings> faults(candidates.size());
  parallel_for(candidates.size(), 8, [&](std::size_t i) {
    try {
      toolkits[i] = inspect_toolkit(candidates[i].nvcc);
      toolkits[i].found_by = candidates[i].found_by;
      require_headers(toolkits[i]);
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      const Finding& cause = error.findings().front();
      faults[i] = {{"toolkit-broken", cause.message, cause.fix}};
    }
  });
  std::vector<fs::path> programs;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    append(search.problems, faults[i]);
    if (!faults[i].empty() || has(programs, toolkits[i].nvcc)) continue;
    programs.push_back(toolkits[i].nvcc);
    search.toolkits.push_back(std::move(toolkits[i]));
  }
  return search;
}

const Toolkit* select_toolkit(const ToolkitSearch& search, const std::optional<Version>& request,
                              const Strings& libraries) {
  const Toolkit* first = nullptr;
  for (const Toolkit& toolkit : search.toolkits) {
    if (request && !toolkit.version.matches(*request)) continue;
    if (first == nullptr) first = &toolkit;
    if (toolkit.version.release() == first->version.release() && has_libraries(toolkit, libraries))
      return &toolkit;
  }
  return first;
}

Error missing_toolkit(const ToolkitSearch& search, const std::optional<Version>& request,
                      const Location& location) {
  std::string message =
      request ? "CUDA " + to_string(*request) + " is not installed" : "no CUDA toolkit is installed";
  for (const Toolkit& toolkit : search.toolkits) {
    message += fmt::format("\n  found {} in {}", to_string(toolkit.version), to_text(toolkit.root));
  }
  for (const Finding& problem : search.problems) message += "\n  " + problem.message;
  message += "\n  looked in " + join(search.places, ", ");
  const std::string fix =
      fmt::format("run 'cuship toolkit install {}', or set CUDAToolkit_ROOT to the toolkit's folder",
                  request ? to_string(*request) : "VERSION");
  return {Failure::system, Findings{{"toolkit-missing", message, fix, location}}};
}

std::vector<cuda::Arch> toolkit_targets(const Toolkit& toolkit) {
  // --list-gpu-code leaves out the suffixed targets. The help's lists of allowed values have them all.
  const std::string help = query({to_text(toolkit.nvcc), "--help"}).output;
  std::set<cuda::Arch> targets;
  for (auto list = help.find("Allowed values"); list != std::string::npos;) {
    const auto end = help.find('.', list);
    for (const std::string& word : split(help.substr(list, end - list), "', \r\n")) {
      const auto arch = word.starts_with("sm_") ? cuda::parse_arch(word.substr(3)) : std::nullopt;
      if (arch) targets.insert(*arch);
    }
    list = help.find("Allowed values", end);
  }
  if (targets.empty()) {
    throw Error(Failure::system, to_text(toolkit.nvcc) + " does not list its targets",
                "check that 'nvcc --help' works");
  }
  return {targets.begin(), targets.end()};
}

}  // namespace cuship::host
