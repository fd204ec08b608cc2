#include "monitor/heavy_header.hpp"

#include <fmt/format.h>

#include "monitor/compile_names.hpp"

namespace cuship::monitor {

std::optional<HeavyHeader> find_heavy_header(const plan::CompilePlan& plan,
                                             const launcher::LauncherSettings& launcher,
                                             const std::vector<launcher::CompileRecord>& records) {
  std::map<std::string, HeavyHeader> headers;
  for (const launcher::CompileRecord& record : records) {
    const auto is_of_a_library = [&](const launcher::IncludedText& header) {
      const fs::path file = real_path(launcher.aliases, record.folder, header.file);
      return !is_within(file, plan.source) && !is_within(file, plan.workspace.tree());
    };
    const auto& includes = record.device.largest_includes;
    const auto found = std::ranges::find_if(includes, is_of_a_library);
    if (record.result == launcher::CacheResult::hit || found == includes.end()) continue;
    const std::size_t folder = found->file.rfind("/include/");
    const std::string name = folder == std::string::npos ? to_text(to_path(found->file).filename())
                                                         : found->file.substr(folder + 9);
    HeavyHeader& header = headers.try_emplace(name, HeavyHeader{name, {}, 1}).first->second;
    if (const std::string file = source_name(plan, record); !has(header.files, file))
      header.files.push_back(file);
    header.share = std::min(header.share, found->share);
    header.seconds += record.seconds;
  }
  if (headers.empty()) return std::nullopt;
  return std::ranges::max_element(headers, {}, [](const auto& item) { return item.second.seconds; })->second;
}

std::string to_string(const HeavyHeader& header) {
  return fmt::format("{} is {:.0f}% of the text of {}, which took {}", header.name, header.share * 100,
                     first_few(header.files, 3), format_seconds(header.seconds));
}

}  // namespace cuship::monitor
