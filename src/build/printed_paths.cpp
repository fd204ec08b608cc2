#include "build/printed_paths.hpp"

#include "monitor/compile_names.hpp"

namespace cuship::build {

std::optional<fs::path> PrintedPaths::true_path(const std::string& printed) const {
  std::error_code unusable;
  // The linker reads this name for the working folder from the debug information.
  fs::path file = monitor::real_path(aliases, folder, replace_all(printed, "/proc/self/cwd/", ""));
  if (printed.empty() || !fs::is_regular_file(file, unusable)) return std::nullopt;
  if (plan.variant.build_kind() != config::BuildKind::command || !is_within(file, plan.workspace.tree()))
    return file;
  const fs::path original =
      (plan.source / file.lexically_relative(plan.workspace.build())).lexically_normal();
  return fs::is_regular_file(original, unusable) ? original : file;
}

Location PrintedPaths::true_place(Location printed) const {
  const std::optional<fs::path> file = true_path(printed.file);
  if (!file) return {};
  printed.file = to_text(*file);
  return printed;
}

Strings PrintedPaths::true_excerpt(const compiler::Diagnosis& diagnosis) const {
  const auto with_true_path = [&](const std::string& text, const std::string& printed) {
    const std::optional<fs::path> file = true_path(printed);
    return file ? replace_all(text, printed, to_text(*file)) : text;
  };
  const std::string first = diagnosis.location().file;
  Strings lines = diagnosis.excerpt();
  for (std::string& line : lines) {
    // The first file's name is known whole, even if it has spaces.
    if (!first.empty() && line.starts_with(first)) {
      line = with_true_path(first, first) + line.substr(first.size());
      continue;
    }
    Strings words = split_exactly(line, ' ');
    for (std::string& word : words) {
      const std::string printed = word.substr(0, word.find_first_of(":(", 2));
      if (word.starts_with("../") || printed != word) word = with_true_path(word, printed);
    }
    line = join(words, " ");
  }
  return lines;
}

}  // namespace cuship::build
