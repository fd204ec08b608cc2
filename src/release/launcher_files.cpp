#include "release/launcher_files.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/sha256.hpp"

namespace cuship::release {

void write_launcher_settings(const fs::path& file, const LauncherSettings& settings) {
  Json aliases = Json::array();
  for (const auto& [real, alias] : settings.aliases) aliases.push_back({{"real", real}, {"alias", alias}});
  write_file(file, dump({{"workspace", to_text(settings.workspace)},
                         {"aliases", aliases},
                         {"toolkit_root", settings.toolkit_root},
                         {"toolkit", settings.toolkit.parts},
                         {"nvcc_threads", settings.nvcc_threads},
                         {"stray_flag", settings.stray_flag},
                         {"forced_archs", settings.forced_archs},
                         {"ccache", settings.ccache},
                         {"cache_folder", to_text(settings.cache_folder)},
                         {"cache_size", settings.cache_size},
                         {"header_digest", settings.survey.digest},
                         {"incbin_files", settings.survey.incbin_files}}));
  // In any other mode ccache hashes `nvcc -E`, which sees only the first architecture's code.
  write_file(settings.ccache_config(), fmt::format("depend_mode = true\n"
                                                   "direct_mode = true\n"
                                                   "namespace = cuship-1\n"
                                                   "max_size = {}k\n"
                                                   "reshare = true\n",
                                                   std::max<std::uint64_t>(settings.cache_size / 1000, 1)));
}

LauncherSettings read_launcher_settings(const fs::path& file) {
  const Json json = parse_json(read_file(file), to_text(file));
  LauncherSettings settings;
  settings.workspace = to_path(json.at("workspace").get<std::string>());
  for (const Json& item : json.at("aliases")) settings.aliases.push_back({item.at("real"), item.at("alias")});
  settings.toolkit_root = json.at("toolkit_root");
  settings.toolkit.parts = json.at("toolkit").get<std::vector<int>>();
  settings.nvcc_threads = json.at("nvcc_threads");
  settings.stray_flag = json.at("stray_flag");
  settings.forced_archs = json.at("forced_archs").get<Strings>();
  settings.ccache = json.at("ccache");
  settings.cache_folder = to_path(json.at("cache_folder").get<std::string>());
  settings.cache_size = json.at("cache_size");
  settings.survey = {json.at("header_digest"), json.at("incbin_files").get<Strings>()};
  return settings;
}

void write_record(const fs::path& folder, const CompileRecord& record) {
  write_file(folder / (sha256(to_text(record.folder) + "/" + join(record.argv, " ")).substr(0, 24) + ".json"),
             dump({{"argv", record.argv},
                   {"folder", to_text(record.folder)},
                   {"source", record.source},
                   {"output", record.output},
                   {"cuda", record.cuda},
                   {"result", static_cast<int>(record.result)},
                   {"why_uncached", record.why_uncached},
                   {"remote_failed", record.remote_failed},
                   {"exit_code", record.exit_code},
                   {"seconds", record.seconds},
                   {"memory", record.memory}}));
}

std::vector<CompileRecord> read_records(const fs::path& folder) {
  std::vector<CompileRecord> records;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() != ".json") continue;
    const Json json = parse_json(read_file(entry.path()), to_text(entry.path()));
    records.push_back({json.at("argv").get<Strings>(), to_path(json.at("folder").get<std::string>()),
                       json.at("source"), json.at("output"), json.at("cuda"),
                       static_cast<CacheResult>(json.at("result").get<int>()), json.at("why_uncached"),
                       json.at("remote_failed"), json.at("exit_code"), json.at("seconds"),
                       json.at("memory")});
  }
  std::sort(records.begin(), records.end(), [](const auto& a, const auto& b) { return a.output < b.output; });
  return records;
}

}  // namespace cuship::release
