#include "build/progress.hpp"

#include <fmt/format.h>

#include "compiler/diagnosis.hpp"
#include "monitor/compile_names.hpp"

namespace cuship::build {
namespace {

std::string how_it_was_made(const launcher::CompileRecord& record) {
  if (record.exit_code != 0) return "failed";
  if (record.result == launcher::CacheResult::hit) return "cached";
  return (record.device.all_reused() ? "kernels reused, " : "compiled, ") + format_seconds(record.seconds);
}

}  // namespace

void Progress::read(std::string_view line) {
  take_new_records();
  const auto fraction = compiler::ninja_progress(line);
  const std::string text = on_windows ? replace_all(std::string(line), "\\", "/") : std::string(line);
  const auto named =
      std::ranges::find_if(unreported_, [&](const auto& item) { return text.ends_with(" " + item.first); });
  if (fraction && named != unreported_.end()) {
    report(*fraction, fmt::format("{} ({})", line, named->second.how));
    unreported_.erase(named);
  } else if (plan_.variant.build_kind() == config::BuildKind::command) {
    finish();
    log_.progress(fraction.value_or(-1), line);
  } else if (fraction) {
    report(*fraction, line);
  }
}

void Progress::finish() {
  take_new_records();
  for (const auto& [object, compile] : unreported_)
    report(-1, fmt::format("{} ({})", compile.source, compile.how));
  unreported_.clear();
}

void Progress::report(double fraction, std::string_view step) const {
  log_.progress(fraction, step);
  if (log_.observer().step_done) log_.observer().step_done(step);
}

void Progress::take_new_records() {
  for (const launcher::CompileRecord& record : records_.read_new())
    unreported_[monitor::object_name(plan_, record)] = {monitor::source_name(plan_, record),
                                                        how_it_was_made(record)};
}

}  // namespace cuship::build
