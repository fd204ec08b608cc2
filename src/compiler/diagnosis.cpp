#include "compiler/diagnosis.hpp"

#include <initializer_list>
#include <utility>

#include "cuda/removals.hpp"

namespace cuship::compiler {
namespace {

constexpr std::size_t excerpt_lines = 10;

bool mentions(std::string_view line, std::initializer_list<std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](std::string_view phrase) { return contains(line, phrase); });
}

bool says_out_of_memory(std::string_view line) {
  if (line.starts_with(' ')) return false;  // Quoted source.
  return mentions(line, {"Killed signal terminated", "Terminated signal terminated", "died due to signal 9",
                         "died due to signal 15", "terminated with signal 9", "virtual memory exhausted",
                         "out of memory allocating", "error: out of memory", "LLVM ERROR: out of memory",
                         "Memory allocation failure", "instance of 'std::bad_alloc'", "error C1060",
                         "[code=137]", "[code=143]", "] Killed", "] Error 137", "] Error 143"});
}

bool says_error(std::string_view line) {
  return !line.starts_with(' ') &&
         mentions(line,
                  {"error:", ": error ", ": fatal error", "error   :", "fatal   :", "undefined reference",
                   "relocation truncated", "CMake Error", "Error: ", "ld: cannot find"});
}

std::optional<Symptom> symptom_in(std::string_view line) {
  if (mentions(line, {"relocation truncated to fit", "PC-relative offset overflow", "relocation overflow",
                      "R_X86_64_PC32 out of range", "LNK1248"}))
    return Symptom::link_overflow;
  if (cuda::removal_in(line)) return Symptom::removed_feature;
  // glibc 2.41 and 2.42 declare functions of C23 that CUDA has long had, and 2.38 on Arm declares vector
  // types.
  if ((contains(line, "exception specification is incompatible") &&
       mentions(line, {"cospi", "sinpi", "rsqrt"})) ||
      (contains(line, "math-vector.h") && contains(line, "error")))
    return Symptom::new_glibc;
  if (mentions(line, {"unsupported GNU version", "unsupported clang version",
                      "unsupported Microsoft Visual Studio"}) ||
      (contains(line, "/include/c++/") && contains(line, "): error")))
    return Symptom::unsupported_compiler;
  if (mentions(line, {"hidden symbol `_Z", "hidden symbol '_Z", "undefined hidden symbol"}))
    return Symptom::kernel_template_stub;
  if (contains(line, "compress-mode") && mentions(line, {"nknown option", "fatal   :"}))
    return Symptom::no_compress_mode;
  if (contains(line, "fatal error") && mentions(line, {"No such file", "file not found"}))
    return Symptom::missing_header;
  if (mentions(line, {"cannot find -l", "unable to find library -l"}) || line.starts_with("CUDA::"))
    return Symptom::missing_library;
  if (mentions(line, {"@CXXABI_", "@GLIBCXX_"})) return Symptom::old_libstdcxx;
  if (contains(line, "Failed to preprocess host compiler properties")) return Symptom::no_host_compiler;
  if (line.starts_with("Could NOT find ") || contains(line, "package configuration file provided by"))
    return Symptom::missing_package;
  if (contains(line, "git-lfs.github.com/spec")) return Symptom::lfs_pointer;
  if (contains(line, "No CUDA toolset found")) return Symptom::no_cuda_toolset;
  return std::nullopt;
}

}  // namespace

std::optional<double> ninja_progress(std::string_view line) {
  const auto slash = line.find('/');
  const auto close = line.find("] ");
  if (!line.starts_with('[') || close == std::string_view::npos || slash > close) return std::nullopt;
  const auto done = parse_integer(line.substr(1, slash - 1));
  const auto total = parse_integer(line.substr(slash + 1, close - slash - 1));
  if (!done || !total || *total <= 0) return std::nullopt;
  return static_cast<double>(*done) / static_cast<double>(*total);
}

void Diagnosis::read(std::string_view line) {
  if (std::exchange(expecting_command_, false)) return;  // Ninja repeats the command that failed.
  out_of_memory_ = out_of_memory_ || says_out_of_memory(line);
  const bool failed = line.starts_with("FAILED: ");
  has_failed_job_ = has_failed_job_ || failed || contains(line, ": *** [");
  if (failed && failed_output_.empty()) {
    std::string_view names = line.substr(line.find(' ') + 1);
    if (names.starts_with("[code=")) names.remove_prefix(names.find(']') + 1);
    failed_output_ = trim(names);
    error_.clear();  // Whatever looked like an error before this did not stop the build.
    tail_.clear();
    symptoms_.clear();
    error_ended_ = false;
  }
  expecting_command_ = failed;
  if (failed || ninja_progress(line) || line.starts_with("ninja: build stopped")) {
    error_ended_ = !error_.empty();
    return;
  }
  if (trim(line).empty() || line.starts_with("#$"))
    return;  // With -v, nvcc shows its variables and commands.
  tail_.emplace_back(line.substr(0, 2000));
  const std::optional<Symptom> symptom = symptom_in(line);
  if (symptom) symptoms_.emplace(*symptom, line);
  // nvcc names a host compiler that it cannot run on the line before its error.
  if (error_.empty() && symptom == Symptom::no_host_compiler && tail_.size() > 1)
    error_ = {tail_[tail_.size() - 2]};
  if (!error_ended_ && (!error_.empty() || says_error(line))) error_.push_back(tail_.back());
  error_ended_ = error_ended_ || error_.size() == excerpt_lines;
  if (tail_.size() > excerpt_lines) tail_.pop_front();
}

Strings Diagnosis::excerpt() const { return error_.empty() ? Strings(tail_.begin(), tail_.end()) : error_; }

Location Diagnosis::location() const {
  if (error_.empty()) return {};
  // file:12:5: error, or file(12): error, or file(12,5): error
  std::string place = error_.front().substr(0, error_.front().find(": "));
  if (place.ends_with(')')) place.pop_back();
  std::vector<int> numbers;
  while (numbers.size() < 2) {
    const auto mark = place.find_last_of(":(,");
    const auto number = mark == std::string::npos ? std::nullopt : parse_integer(place.substr(mark + 1));
    if (!number) break;
    numbers.insert(numbers.begin(), static_cast<int>(*number));
    place.resize(mark);
  }
  if (numbers.empty()) return {};
  return {place, numbers[0], numbers.size() > 1 ? numbers[1] : 0};
}

}  // namespace cuship::compiler
