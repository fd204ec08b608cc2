// The functions of render.hpp that put a report in a few lines.

#include <fmt/format.h>

#include <map>

#include "audit/render/render.hpp"
#include "audit/render/table.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {

Strings coverage_lines(const Report& report) {
  std::map<std::pair<Status, std::string>, Strings> gpus;
  for (const Verdict& verdict : report.gpus) {
    if (!is_minor_row(verdict) && (verdict.promised || verdict.image))
      gpus[{verdict.status, verdict_text(verdict, report)}].push_back(cuda::capability_text(verdict.gpu));
  }
  Strings lines;
  for (const auto& [verdict, names] : gpus) lines.push_back(verdict.second + " on " + join(names, ", "));
  if (!report.complete) lines.emplace_back("but some files could not be read, so this proves nothing");
  return lines;
}

std::string floors_text(const Report& report) {
  std::map<int, Strings> gpus;
  for (const Verdict& verdict : report.gpus) {
    if (verdict.runs() && !is_minor_row(verdict) && verdict.need.driver > 0)
      gpus[verdict.need.driver].push_back(cuda::capability_text(verdict.gpu));
  }
  Strings floors;
  if (!gpus.empty()) {
    Strings later;
    for (auto driver = std::next(gpus.begin()); driver != gpus.end(); ++driver)
      later.push_back(driver_cell(driver->first) + " on " + join(driver->second, ", "));
    floors = {"driver " + driver_cell(gpus.begin()->first) +
              (later.empty() ? "" : " (" + join(later, "; ") + ")")};
  }
  if (report.glibc) floors.push_back(fmt::format("glibc {}+", to_string(report.glibc->version)));
  if (report.libstdcxx) floors.push_back(fmt::format("GLIBCXX_{}+", to_string(report.libstdcxx->version)));
  return join(floors, ", ");
}

}  // namespace cuship::audit
