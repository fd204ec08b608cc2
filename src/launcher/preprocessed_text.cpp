#include "launcher/preprocessed_text.hpp"

#include <functional>

#include "base/text.hpp"
#include "compiler/line_marker.hpp"

namespace cuship::launcher {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// A stretch of a project file is padded to a multiple of this many lines.
constexpr std::size_t line_block = 2048;

using compiler::LineMarker;

std::string_view base_name_in(const LineMarker& marker) {
  return marker.escaped_file.substr(marker.escaped_file.find_last_of("/\\") + 1);
}

/// The name or number that ends just before `at`.
std::string_view word_before(std::string_view text, std::size_t at) {
  std::size_t start = at;
  while (start > 0 && (is_letter_or_digit(text[start - 1]) || text[start - 1] == '_')) --start;
  return text.substr(start, at - start);
}

/// Where the string or character literal ends whose opening quote is at `open`.
std::size_t end_of_literal(std::string_view text, std::size_t open) {
  const std::string_view prefix = word_before(text, open);
  constexpr std::string_view raw_prefixes[] = {"R", "LR", "uR", "UR", "u8R"};
  constexpr std::string_view character_prefixes[] = {"", "L", "u", "U", "u8", "case", "return"};
  if (text[open] == '\'' && !has(character_prefixes, prefix)) return open + 1;  // As in 1'000.
  if (text[open] == '"' && has(raw_prefixes, prefix)) {
    const std::string close =
        ")" + std::string(text.substr(open + 1, text.find('(', open) - open - 1)) + "\"";
    const auto end = text.find(close, open);
    return end == nowhere ? text.size() : end + close.size();
  }
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != text[open] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + (at < text.size() && text[at] != '\n' ? 1 : 0), text.size());
}

/// Calls `visit` with each line of `text`, less its newline. A raw string's newlines do not end a line.
void for_each_line(std::string_view text, const std::function<void(std::string_view)>& visit) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (contains(text.substr(start, end - start), "R\"")) {
      for (end = start; end < text.size() && text[end] != '\n';)
        end = text[end] == '"' || text[end] == '\'' ? end_of_literal(text, end) : end + 1;
    }
    visit(text.substr(start, end - start));
  }
}

/// Reads the string literals of a text in turn, joined as the compiler joins them, for directives that make
/// the assembler read a file.
class DirectiveSearch {
 public:
  void read(std::string_view line) {
    for (std::size_t at = 0; at < line.size();) {
      const auto open = line.find('"', at);
      if (!trim(line.substr(at, open - at)).empty()) end_literal();
      if (open == nowhere) return;
      // The quote in '"' opens nothing.
      const bool is_character =
          open > 0 && line.substr(open + 1).starts_with('\'') && contains("'\\", line.substr(open - 1, 1));
      at = is_character ? open + 2 : end_of_literal(line, open);
      if (!is_character && at > open + 1) literal_ += line.substr(open + 1, at - open - 2);
    }
  }

  std::optional<std::string> found() {
    end_literal();
    return found_;
  }

 private:
  void end_literal() {
    if (literal_.empty()) return;
    const std::string text = lower(literal_);
    literal_.clear();
    if (contains(text, ".incbin")) found_ = ".incbin";
    for (const char* directive : {".include ", ".include\t", ".include\\", ".include\""}) {
      if (contains(text, directive)) found_ = ".include";
    }
  }

  std::string literal_;
  std::optional<std::string> found_;
};

/// Whether a function that may run on the device starts in this line. A wrong answer only costs reuse.
bool may_start_device_function(std::string_view line) {
  constexpr std::string_view signs[] = {"((device))", "((global))", "__device__", "__global__", "constexpr"};
  return !line.ends_with(';') &&
         std::ranges::any_of(signs, [&](std::string_view sign) { return contains(line, sign); });
}

/// Writes a text line by line, and pads each stretch of a project file.
class PaddedText {
 public:
  explicit PaddedText(std::size_t size) { text_.reserve(size * 2); }

  void add(std::string_view line) {
    (text_ += line) += '\n';
    lines_ += 1 + static_cast<std::size_t>(std::ranges::count(line, '\n'));
  }

  /// Pads the stretch that `marker` ends. The caller then adds the marker in some form. Blank lines can go
  /// only just before a marker, since it sets the source line afresh.
  void meet(const LineMarker& marker) {
    // nvcc puts cuda_runtime.h before every source, and names its folder with -I rather than -isystem.
    if (toolkit_folder_.empty() && base_name_in(marker) == "cuda_runtime.h")
      toolkit_folder_ =
          marker.escaped_file.substr(0, marker.escaped_file.size() - base_name_in(marker).size());
    if (marker.escaped_file == file_) return;
    if (in_project_) {
      const std::size_t blank = (line_block - lines_ % line_block) % line_block;
      text_.append(blank, '\n');
      lines_ += blank;
    }
    file_ = marker.escaped_file;

    in_project_ =
        marker.system_flags().empty() && !toolkit_folder_.empty() && !file_.starts_with(toolkit_folder_);
  }

  std::string finish() { return std::move(text_); }

 private:
  std::string text_;
  std::size_t lines_ = 0;

  std::string_view toolkit_folder_;
  std::string_view file_;
  bool in_project_ = false;
};

}  // namespace

std::set<std::string> files_named_in(std::string_view text) {
  std::set<std::string_view> names;
  for_each_line(text, [&](std::string_view line) {
    if (const auto marker = compiler::read_line_marker(line)) names.insert(marker->escaped_file);
  });
  std::set<std::string> files;
  for (const std::string_view name : names) {
    // These are not files: <built-in>, <command-line>, and the working folder, which ends in a slash.
    if (!name.starts_with('<') && !name.ends_with('/')) files.insert(LineMarker{.escaped_file = name}.file());
  }
  return files;
}

std::optional<std::string> hidden_input_in(std::string_view text) {
  if (contains(text, "#pragma GCC pch_preprocess")) return "a precompiled header";
  DirectiveSearch search;
  bool imports = false;
  for_each_line(text, [&](std::string_view line) {
    if (!compiler::read_line_marker(line)) search.read(line);
    for (const char* start : {"import ", "import<", "import:", "module ", "export import ", "export module "})
      imports = imports || trim(line).starts_with(start);
  });
  return imports ? "a module" : search.found();
}

bool asks_for_positions(std::string_view text) {
  constexpr std::string_view lead = "__builtin_";
  constexpr std::string_view names[] = {"LINE", "COLUMN", "FILE", "source_location"};
  for (auto at = text.find(lead); at != nowhere; at = text.find(lead, at + 1)) {
    const auto follows = [&](std::string_view name) {
      return text.substr(at + lead.size()).starts_with(name);
    };
    if (std::ranges::any_of(names, follows)) return true;
  }
  return false;
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(text.size() / 4);
  std::string_view source;
  bool in_source = false;
  const auto is_in_word = [](char c) { return is_letter_or_digit(c) || c == '_'; };
  for_each_line(text, [&](std::string_view line) {
    if (const auto marker = compiler::read_line_marker(line)) {
      if (source.empty()) source = marker->escaped_file;
      in_source = marker->escaped_file == source;
      return;
    }
    if (line.starts_with('#')) return tokens.push_back({line, in_source});
    for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
      end = line[at] == '"' || line[at] == '\'' ? end_of_literal(line, at) : at + 1;
      while (is_in_word(line[at]) && end < line.size() && is_in_word(line[end])) ++end;
      if (line[at] != ' ' && line[at] != '\t' && line[at] != '\r')
        tokens.push_back({line.substr(at, end - at), in_source});
    }
  });
  return tokens;
}

std::string with_padded_files(std::string_view text) {
  PaddedText padded(text.size());
  for_each_line(text, [&](std::string_view line) {
    if (const auto marker = compiler::read_line_marker(line)) padded.meet(*marker);
    padded.add(line);
  });
  return padded.finish();
}

std::string with_normalised_positions(std::string_view text) {
  PaddedText padded(text.size());
  std::string first_line;  // The marker that goes back to line 1 of the current file.
  for_each_line(text, [&](std::string_view line) {
    if (const auto marker = compiler::read_line_marker(line)) {
      padded.meet(*marker);
      std::string plain = std::string(marker->lead) + "1 \"";
      ((plain += base_name_in(*marker)) += '"') += marker->system_flags();
      if (plain != first_line) padded.add(first_line = std::move(plain));
      return;
    }
    line = trim(line);
    if (line.empty()) return;
    // cicc slows down with the number of markers, so system headers, which seldom change, get no more.
    if (first_line.ends_with('"') && may_start_device_function(line)) padded.add(first_line);
    padded.add(line);
  });
  return padded.finish();
}

}  // namespace cuship::launcher
