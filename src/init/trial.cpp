#include "init/trial.hpp"

#include "base/json.hpp"
#include "base/quoting.hpp"

namespace cuship::init {
namespace {

constexpr const char* file_api = ".cmake/api/v1";

CmakeTarget read_target(const Json& json) {
  CmakeTarget target{json.at("name"), json.at("nameOnDisk"), json.at("type") != "EXECUTABLE",
                     json.contains("install")};
  // CMake links CUDA with the folders that nvcc would give the linker.
  if (json.value("link", Json::object()).value("language", "") == "CUDA") target.links = {"nvcc"};
  for (const Json& part : json.value("link", Json::object()).value("commandFragments", Json::array())) {
    for (std::string& word : native_words(part.at("fragment").get<std::string>()))
      target.links.push_back(std::move(word));
  }
  return target;
}

}  // namespace

std::vector<config::CacheEntry> read_meson_options(const std::string& json) {
  std::vector<config::CacheEntry> options;
  for (const Json& option : parse_json(json, "meson introspect")) {
    if (option.value("section", "") != "user") continue;
    const Json& value = option.at("value");
    config::CacheEntry& entry = options.emplace_back(config::CacheEntry{
        option.at("name"), "STRING", value.is_string() ? value.get<std::string>() : value.dump(),
        option.value("description", ""), option.value("choices", Strings{})});
    if (value.is_boolean()) entry.choices = {"true", "false"};
    if (has(entry.choices, "enabled")) entry.choices = {"enabled", "disabled"};
    if (value.is_boolean() || has(entry.choices, "enabled")) entry.type = "BOOL";
  }
  return options;
}

std::vector<config::CacheEntry> read_configure_options(const std::string& help) {
  std::vector<config::CacheEntry> options;
  for (const std::string& line : split(help, "\n")) {
    const std::string word = line.substr(0, line.find_first_of(" \t"));
    const std::string name = word.substr(0, word.find_first_of("[="));
    const std::string positive =
        replace_all(replace_all(name, "--disable-", "--enable-"), "--without-", "--with-");
    if (!positive.starts_with("--enable-") && !positive.starts_with("--with-")) continue;
    // The help shows the form that changes the default.
    const bool takes_value = positive.starts_with("--with-") && has(word, '=');
    options.push_back({positive,
                       takes_value ? "PATH" : "BOOL",
                       positive == name ? "no" : "yes",
                       std::string(trim(line.substr(word.size()))),
                       {"yes", "no"}});
  }
  return options;
}

void ask_for_targets(const fs::path& build) { write_file(build / file_api / "query/codemodel-v2", ""); }

void read_targets(const fs::path& build, Trial& trial) {
  std::vector<CmakeTarget>& targets = trial.targets;
  // The folder is new, so it holds one reply, and there is no need to go through the index.
  for (const fs::path& file : fs::directory_iterator(build / file_api / "reply")) {
    if (to_text(file.filename()).starts_with("directory-"))
      trial.has_install_rules |=
          !parse_json(read_file(file), to_text(file)).value("installers", Json::array()).empty();
    if (!to_text(file.filename()).starts_with("target-")) continue;
    const Json json = parse_json(read_file(file), to_text(file));
    if (json.contains("nameOnDisk") && !json.value("imported", false)) targets.push_back(read_target(json));
  }
  std::ranges::sort(targets, {}, &CmakeTarget::name);
}

}  // namespace cuship::init
