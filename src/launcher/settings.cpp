#include "launcher/settings.hpp"

#include "base/json.hpp"

namespace cuship::launcher {
namespace {

fs::path path_at(const Json& json, const char* key) { return to_path(json.at(key).get<std::string>()); }

}  // namespace

void write_launcher_settings(const fs::path& file, const LauncherSettings& settings) {
  Json aliases = Json::array();
  for (const auto& [real, alias] : settings.aliases) aliases.push_back({{"real", real}, {"alias", alias}});
  Json store;
  if (const auto& given = settings.store) {
    store = {{"folder", to_text(given->folder)}, {"size", given->size}, {"notes", to_text(given->notes)}};
  }
  Json share;
  if (const auto& given = settings.share)
    share = {{"index", given->index}, {"count", given->count}, {"owners", given->owners}};
  write_file(file, dump({{"workspace", to_text(settings.workspace)},
                         {"cuship", to_text(settings.cuship)},
                         {"project", settings.project},
                         {"in_place", settings.in_place ? Json(to_text(*settings.in_place)) : Json()},
                         {"aliases", aliases},
                         {"toolkit_root", settings.toolkit_root},
                         {"compiles_at_once", settings.compiles_at_once},
                         {"nvcc_threads", settings.nvcc_threads},
                         {"stray_flag", settings.stray_flag},
                         {"forced_archs", settings.forced_archs},
                         {"default_archs", settings.default_archs},
                         {"default_compression", settings.default_compression},
                         {"store", store},
                         {"ccache", to_text(settings.ccache)},
                         {"watcher", to_text(settings.watcher)},
                         {"fingerprint", settings.fingerprint},
                         {"user_disabled_ccache", settings.user_disabled_ccache},
                         {"share", share},
                         {"python_index", settings.python_index}}));
}

LauncherSettings read_launcher_settings(const fs::path& file) {
  const Json json = parse_json(read_file(file), to_text(file));
  LauncherSettings settings{path_at(json, "workspace"), path_at(json, "cuship"), json.at("project")};
  if (!json.at("in_place").is_null()) settings.in_place = path_at(json, "in_place");
  for (const Json& item : json.at("aliases")) settings.aliases.push_back({item.at("real"), item.at("alias")});
  settings.toolkit_root = json.at("toolkit_root");
  settings.compiles_at_once = json.at("compiles_at_once");
  settings.nvcc_threads = json.at("nvcc_threads");
  settings.stray_flag = json.at("stray_flag");
  settings.forced_archs = json.at("forced_archs").get<Strings>();
  settings.default_archs = json.at("default_archs").get<Strings>();
  settings.default_compression = json.at("default_compression");
  if (const Json& store = json.at("store"); !store.is_null()) {
    settings.store = {path_at(store, "folder"), store.at("size"), path_at(store, "notes")};
  }
  settings.ccache = path_at(json, "ccache");
  settings.watcher = path_at(json, "watcher");
  settings.python_index = json.at("python_index");
  settings.fingerprint = json.at("fingerprint");
  settings.user_disabled_ccache = json.at("user_disabled_ccache");
  if (const Json& share = json.at("share"); !share.is_null())
    settings.share = {share.at("index"), share.at("count"),
                      share.at("owners").get<std::map<std::string, int>>()};
  return settings;
}

}  // namespace cuship::launcher
