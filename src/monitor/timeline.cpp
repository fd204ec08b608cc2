#include "monitor/timeline.hpp"

#include <set>

#include "monitor/compile_names.hpp"

namespace cuship::monitor {

std::vector<TimedCompile> timed_compiles(const plan::CompilePlan& plan,
                                         const std::vector<launcher::CompileRecord>& records,
                                         const std::vector<Recompiled>& recompiled) {
  // A file that was compiled several times has a cause for each, in the order of the records.
  std::multimap<std::string, std::string> causes;
  for (const Recompiled& compile : recompiled) causes.emplace(compile.file, compile.why);
  std::vector<TimedCompile> compiles;
  for (const launcher::CompileRecord& record : records) {
    TimedCompile& compile =
        compiles.emplace_back(TimedCompile{record.span, object_name(plan, record), "hit", "", record.steps});
    compile.span.name = source_name(plan, record);
    if (record.result == launcher::CacheResult::hit) continue;
    compile.decision = record.result == launcher::CacheResult::miss ? "miss" : "uncached";
    if (causes.contains(compile.span.name))
      compile.why = causes.extract(causes.lower_bound(compile.span.name)).mapped();
  }
  return compiles;
}

std::vector<ArchTime> slowest_archs(const std::vector<TimedCompile>& compiles) {
  std::vector<ArchTime> archs;
  for (const TimedCompile& compile : compiles) {
    for (const launcher::StepTime& step : compile.steps) {
      if (step.arch.empty() || step.decision != "ran") continue;
      auto found = std::ranges::find(archs, step.arch, &ArchTime::arch);
      if (found == archs.end()) found = archs.insert(found, {step.arch});
      found->seconds += step.span.seconds();
    }
  }
  std::ranges::stable_sort(archs, std::greater{}, &ArchTime::seconds);
  return archs;
}

std::vector<Span> other_ninja_steps(std::string_view ninja_log, double ninja_began,
                                    const std::vector<TimedCompile>& compiles) {
  std::set<std::string> objects;
  for (const TimedCompile& compile : compiles) objects.insert(compile.object);
  std::vector<Span> steps;
  Strings last;
  // A line has a step's start and end in milliseconds, a date, one of its outputs, and its command's hash.
  for (const std::string& line : split(ninja_log, "\n")) {
    const Strings cells = split_exactly(line, '\t');
    if (cells.size() != 5 || (!last.empty() && cells[4] == last[4] && cells[1] == last[1])) continue;
    if (!last.empty() && parse_integer(cells[1]) < parse_integer(last[1])) steps.clear();
    last = cells;
    const auto time = [&](const std::string& cell) {
      return ninja_began + static_cast<double>(parse_integer(cell).value_or(0)) / 1000;
    };
    if (!objects.contains(cells[3])) steps.push_back({cells[3], time(cells[0]), time(cells[1])});
  }
  return steps;
}

}  // namespace cuship::monitor
