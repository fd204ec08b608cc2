#pragma once

// Reports for people. Text from files and matrices is escaped for each format.

#include <string>
#include <vector>

#include "audit/report.hpp"

namespace cuship::audit {

/// The report for a person to read: short paths, the largest files, one finding for each cause, and one line
/// for the GPUs that are not promised and cannot run.
Report abridged(Report report);

/// The GPU table, then sizes, gates and any suggestion. Findings are left to the caller.
std::string to_plain_text(const Report& report);

/// That table in a line for each verdict: "native on 8.0, 8.6".
Strings coverage_lines(const Report& report);
/// "driver 525+ (570+ on 12.0), glibc 2.34+". Empty if nothing is known to be needed.
std::string floors_text(const Report& report);

/// The table of GPUs alone, as for release notes.
std::string markdown_table(const Report& report);
/// A section with a third-level heading: the table, sizes and findings.
std::string to_markdown(const Report& report);

/// `text` with nothing that a browser would act on, in an element or in a quoted attribute.
std::string html_text(std::string_view text);
/// A self-contained page in cuship's style, to which `more_style` adds. Its title is also its heading.
std::string html_page(std::string_view title, std::string_view body, std::string_view more_style = {});

/// One self-contained page: the GPU-by-variant grid, size bars and findings.
std::string to_html(const std::vector<Report>& reports);

}  // namespace cuship::audit
