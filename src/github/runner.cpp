#include "github/runner.hpp"

#include <fmt/format.h>

#include <fstream>

#include "base/error.hpp"
#include "base/redaction.hpp"
#include "base/utf8.hpp"
#include "config/events.hpp"

namespace cuship::github {
namespace {

constexpr std::size_t max_annotations = 10;
constexpr std::size_t max_message_bytes = 4096;
constexpr std::size_t max_summary_bytes = 1 << 20;

std::string escape_message(const std::string& text) {
  const std::string escaped = replace_all(replace_all(text, "%", "%25"), "\r", "%0D");
  return replace_all(printable(escaped), "\n", "%0A");
}

std::string escape_property(const std::string& text) {
  return replace_all(replace_all(escape_message(text), ":", "%3A"), ",", "%2C");
}

std::string shortened(const std::string& text) {
  if (text.size() <= max_message_bytes) return text;
  return std::string(whole_characters(text, max_message_bytes - 3)) + "...";
}

std::string annotation_line(const Finding& finding, const fs::path& workspace) {
  std::string properties = "title=" + escape_property(finding.rule.empty() ? "cuship" : finding.rule);
  std::string message = finding.message + (finding.fix.empty() ? "" : "\nFix: " + finding.fix);
  const Location& place = finding.location;
  std::error_code unknown;
  if (const fs::path file = to_path(place.file);
      fs::is_regular_file(file, unknown) && is_within(resolved(file), workspace)) {
    properties += ",file=" + escape_property(to_text(resolved(file).lexically_relative(workspace)));
    if (place.line > 0) properties += fmt::format(",line={}", place.line);
    if (place.line > 0 && place.column > 0) properties += fmt::format(",col={}", place.column);
  } else if (!place.file.empty()) {
    message = to_string(place) + ": " + message;
  }
  const std::string_view level = finding.severity == Severity::note ? "notice" : to_string(finding.severity);
  return fmt::format("::{} {}::{}", level, properties, escape_message(shortened(redacted(message))));
}

void append_to(const fs::path& file, const std::string& text) {
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  stream << text;
  stream.close();
  if (stream) return;
  throw Error(Failure::system, "cannot write to the runner's file",
              "check its permissions and the free space", {to_text(file)});
}

}  // namespace

bool in_actions() { return get_env("GITHUB_ACTIONS") == "true"; }

std::optional<std::string> tag_of_run() {
  constexpr std::string_view tags = "refs/tags/";
  const std::string ref = get_env("GITHUB_REF").value_or("");
  return in_actions() && ref.starts_with(tags) ? std::optional(ref.substr(tags.size())) : std::nullopt;
}

std::string event_of_run(const std::string& otherwise) {
  if (tag_of_run()) return config::tag_event;
  return in_actions() ? std::string(config::event_named(get_env("GITHUB_EVENT_NAME").value_or(otherwise)))
                      : otherwise;
}

Strings annotation_lines(const Findings& findings, const fs::path& workspace) {
  Strings lines;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    Findings shown;
    for (const Finding& finding : findings) {
      if (finding.severity == severity && !has(shown, finding)) shown.push_back(finding);
    }
    if (const std::size_t count = shown.size(); count > max_annotations) {
      shown.resize(max_annotations - 1);
      shown.push_back({Rule("", severity), fmt::format("{} more are in the log", count - shown.size())});
    }
    for (const Finding& finding : shown) lines.push_back(annotation_line(finding, workspace));
  }
  return lines;
}

std::string outputs_text(const Environment& outputs) {
  std::string text;
  for (const auto& [name, value] : outputs) {
    if (value.find_first_of("\r\n") == std::string::npos) {
      text += fmt::format("{}={}\n", name, value);
    } else {
      text += fmt::format("{0}<<{1}\n{2}\n{1}\n", name, "end-" + random_token(), value);
    }
  }
  return text;
}

void write_outputs(const Environment& outputs) {
  if (const auto file = get_env("GITHUB_OUTPUT")) append_to(to_path(*file), outputs_text(outputs));
}

std::string fit_summary(std::string markdown, std::size_t used) {
  const std::string notice = "\nThe rest is in the log: a summary is limited to 1 MiB.\n";
  if (used + notice.size() >= max_summary_bytes) return {};
  const std::size_t room = max_summary_bytes - used - notice.size();
  if (markdown.size() <= room) return markdown;
  markdown.resize(markdown.rfind('\n', room - 1) + 1);
  return markdown + notice;
}

void write_summary(const std::string& markdown) {
  const auto file = get_env("GITHUB_STEP_SUMMARY");
  if (!file) return;
  std::error_code absent;
  const auto size = fs::file_size(to_path(*file), absent);
  append_to(to_path(*file), fit_summary(markdown, absent ? 0 : size));
}

}  // namespace cuship::github
