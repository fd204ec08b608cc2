#include "cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <mutex>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/redaction.hpp"
#include "base/system.hpp"
#include "base/utf8.hpp"
#include "github/runner.hpp"

namespace cuship::cli {
namespace {

std::mutex console_mutex;
std::string live_text;
std::string fence_token;  ///< Empty while no fence is open.

void write_errors(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

/// What takes the live text off the terminal, and leaves the cursor where that began.
std::string erasure() {
  if (live_text.empty()) return {};
  const auto lines_above = std::ranges::count(live_text, '\n');
  return (lines_above > 0 ? fmt::format("\r\x1b[{}A", lines_above) : "\r") + "\x1b[J";
}

std::string without_workflow_commands(std::string_view text) {
  Strings lines = split_exactly(replace_all(std::string(text), "##[", "## ["), '\n');
  for (std::string& line : lines) {
    // GitHub's runner skips any Unicode white space before it looks for a workflow command.
    const auto first = std::ranges::find_if(line, [](char c) { return c > ' ' && c < 0x7f; });
    if (std::string_view(first, line.end()).starts_with("::")) line.insert(first + 1, ' ');
  }
  return join(lines, "\n");
}

}  // namespace

void print(std::string_view text) {
  github::in_actions() ? print_exactly(without_workflow_commands(text)) : print_exactly(text);
}

void print_exactly(std::string_view text) {
  show_live({});
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Failure::system, "cannot write to standard output", "check the free space where it goes");
  }
}

bool write_document(const std::string& file, const std::string& text) {
  file == "-" ? print(text) : write_named_file(to_path(file), text);
  return file == "-";
}

void say(std::string_view line) {
  const std::lock_guard lock(console_mutex);
  if (fence_token.empty() && github::in_actions()) {
    fence_token = "cuship-" + random_token() + random_token();
    write_errors("::stop-commands::" + fence_token + "\n");
  }
  write_errors(erasure() + printable(redacted(line)) + "\n" + live_text);
}

void say(const Findings& findings) {
  for (const Finding& finding : findings) say(to_string(finding));
}

void tell_runner(std::string_view command) {
  close_fence();
  write_errors(printable(command) + "\n");
}

void close_fence() {
  const std::lock_guard lock(console_mutex);
  if (!fence_token.empty()) write_errors("::" + fence_token + "::\n");
  fence_token.clear();
}

void show_live(Strings lines) {
  const auto width = terminal_width();
  if (!width) return;
  // A line that wrapped would upset the count of those to erase.
  for (std::string& line : lines) {
    const std::string shown = replace_all(printable(redacted(line.substr(0, line.find('\n')))), "\t", " ");
    line = whole_characters(shown, static_cast<std::size_t>(*width - 1));
  }
  const std::string text = join(lines, "\n");
  const std::lock_guard lock(console_mutex);
  if (text == live_text) return;
  write_errors(erasure() + text);
  live_text = text;
}

std::string progress_bar(double fraction) {
  const double done = std::clamp(fraction, 0.0, 1.0);
  return fmt::format("[{:<20}] {:3.0f}%", std::string(static_cast<std::size_t>(done * 20), '#'), done * 100);
}

}  // namespace cuship::cli
