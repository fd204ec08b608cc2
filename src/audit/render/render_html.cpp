#include <fmt/format.h>

#include <set>

#include "audit/render/render.hpp"
#include "audit/render/table.hpp"
#include "base/embedded.hpp"
#include "base/redaction.hpp"
#include "cuda/gpus.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> audit_page_style();
}

namespace cuship::audit {
namespace {

std::string html_title(const Report& report) {
  return html_text(report.name.empty() ? "Architecture list" : report.name);
}

std::string grid_cell(const Report& report, int gpu) {
  const auto verdict = std::find_if(report.gpus.begin(), report.gpus.end(),
                                    [&](const Verdict& row) { return row.gpu == gpu; });
  if (verdict == report.gpus.end()) return "<td></td>";
  std::string style(verdict->degraded ? "degraded" : to_string(verdict->status));
  if (verdict->promised) style += verdict->status == Status::none ? " promised broken" : " promised";
  std::string detail = verdict->image ? to_string(*verdict->image) : "";
  if (verdict->need.driver > 0) detail += ", driver " + driver_cell(verdict->need.driver);
  return fmt::format("<td class=\"{}\">{}<small>{}</small></td>", style, verdict_text(*verdict, report),
                     html_text(detail));
}

std::string gpu_grid(const std::vector<Report>& reports) {
  std::set<int> gpus;
  std::string html = "<div class=\"scroll\"><table class=\"grid\">\n<thead><tr><td></td>";
  for (std::size_t i = 0; i < reports.size(); ++i) {
    if (reports[i].gpus.empty()) continue;
    html += fmt::format("<th scope=\"col\"><a href=\"#report-{}\">{}</a></th>", i, html_title(reports[i]));
    for (const Verdict& verdict : reports[i].gpus) {
      if (!is_minor_row(verdict)) gpus.insert(verdict.gpu);
    }
  }
  html += "</tr></thead>\n<tbody>\n";
  for (const int gpu : gpus) {
    const cuda::GpuFacts* facts = cuda::find_gpu_facts(gpu);
    html += fmt::format("<tr><th scope=\"row\">{} {}<small>{}</small></th>", cuda::capability_text(gpu),
                        facts != nullptr ? facts->family : "", facts != nullptr ? facts->examples : "");
    for (const Report& report : reports) {
      if (!report.gpus.empty()) html += grid_cell(report, gpu);
    }
    html += "</tr>\n";
  }
  return gpus.empty() ? "" : html + "</tbody></table></div>\n";
}

/// `longest` is the same for every report, so that their bars compare.
std::string size_bars(const Report& report, std::uint64_t longest) {
  if (report.images.empty()) return {};
  std::string html = "<div class=\"scroll\"><table class=\"sizes\">\n";
  for (const ImageSize& size : report.images) {
    html += fmt::format(
        "<tr><th scope=\"row\">{}</th><td class=\"track\"><div class=\"bar{}\" "
        "style=\"width:{:.1f}%\"></div></td>"
        "<td>{}</td><td class=\"faint\">{} unpacked</td></tr>\n",
        html_text(size.image), size.image.starts_with("sm_") ? "" : " ptx",
        100.0 * static_cast<double>(size.bytes) / static_cast<double>(longest), format_size(size.bytes),
        format_size(size.unpacked_bytes));
  }
  return html + "</table></div>\n";
}

std::string findings_list(const Findings& findings) {
  std::string html;
  for (const Finding& finding : findings) {
    const std::string place = finding.location.file.empty() ? "" : to_string(finding.location) + ": ";
    html +=
        fmt::format("<li><b class=\"{0}\">{0}</b> {1} <span class=\"faint\">[{2}]</span>{3}</li>\n",
                    to_string(finding.severity), html_text(place + finding.message), html_text(finding.rule),
                    finding.fix.empty() ? "" : "<br><b>Fix:</b> " + html_text(finding.fix));
  }
  return html.empty() ? "<p>No findings.</p>\n" : "<ul>\n" + html + "</ul>\n";
}

std::string report_section(const Report& report, std::size_t index, std::uint64_t longest) {
  std::string html =
      fmt::format("<h2 id=\"report-{}\">{}</h2>\n<p class=\"faint\">{}</p>\n", index, html_title(report),
                  html_text(report.gpus.empty() ? "No device code to judge." : settings_summary(report)));
  html += size_bars(report, longest);
  if (!report.gpus.empty()) html += "<p>" + html_text(gates_summary(report)) + "</p>\n";
  if (!report.unchecked_reason.empty()) html += "<p>" + html_text(table_notes(report).back()) + "</p>\n";
  for (const std::string& line : suggestion_lines(report)) html += "<p>" + html_text(line) + "</p>\n";
  return html + findings_list(report.findings);
}

std::string overall_verdict(const std::vector<Report>& reports) {
  std::size_t errors = 0;
  std::size_t warnings = 0;
  bool complete = true;
  for (const Report& report : reports) {
    complete = complete && report.complete;
    for (const Finding& finding : report.findings) {
      errors += finding.severity == Severity::error ? 1 : 0;
      warnings += finding.severity == Severity::warning ? 1 : 0;
    }
  }
  return fmt::format("<p><b class=\"{}\">{}</b> with {} and {}.{}</p>\n", errors > 0 ? "error" : "",
                     errors > 0 ? "Failed" : "Passed", count_of(errors, "error"),
                     count_of(warnings, "warning"),
                     complete ? "" : " Some files could not be read, so this grid proves nothing.");
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped = replace_all(printable(redacted(text)), "&", "&amp;");
  escaped = replace_all(replace_all(std::move(escaped), "<", "&lt;"), ">", "&gt;");
  return replace_all(std::move(escaped), "\"", "&quot;");
}

std::string html_page(std::string_view title, std::string_view body, std::string_view more_style) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>
{1}{2}</style>
<h1>{0}</h1>
{3}</html>
)",
                     html_text(title), embedded::audit_page_style().at(0).text, more_style, body);
}

std::string to_html(const std::vector<Report>& reports) {
  std::uint64_t longest = 1;
  for (const Report& report : reports) {
    for (const ImageSize& size : report.images) longest = std::max(longest, size.bytes);
  }
  std::string html = fmt::format(
      R"({}<p class="key"><span class="native">native</span> <span class="jit">JIT: compiled at first use</span>
<span class="degraded">degraded: code meant for another GPU</span> <span class="unknown">unknown</span>
<span class="none">cannot run</span> <span class="none promised">promised</span> <span class="broken promised">promised, cannot run</span></p>
{})",
      overall_verdict(reports), gpu_grid(reports));
  for (std::size_t i = 0; i < reports.size(); ++i) html += report_section(reports[i], i, longest);
  return html_page("GPU coverage", html);
}

}  // namespace cuship::audit
