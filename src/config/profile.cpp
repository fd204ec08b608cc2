#include "config/profile.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "config/cuda_values.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> profiles();
}

namespace cuship::config {
namespace {

void read_pin(const YamlNode& node, const Profile::Pin& shared, Profile& profile, Mistakes& mistakes) {
  const Fields fields = fields_of(node, {"cuda", "archs", "gpus"}, "a pin", mistakes);
  if (!fields.contains("cuda") || !fields.contains("archs")) {
    throw mistake_at(node, "a pin needs 'cuda' and 'archs'", "write {cuda: [13.0, 13.1], archs: [80, 90]}");
  }
  Profile::Pin pin = shared;
  pin.location = fields.at("archs")->location;
  read_field(fields, "gpus", mistakes,
             [&](const YamlNode& n) { pin.gpus = read_gpus(n, pin.places, mistakes); });
  const std::vector<YamlNode> versions = words_of(*fields.at("cuda"));
  if (versions.empty()) throw mistake_at(node, "the pin names no CUDA version", "write cuda: [13.0, 13.1]");
  for (const YamlNode& word : versions) {
    mistakes.attempt(word, [&] {
      const Version toolkit = as_version(word, "13.0").release();
      pin.archs = read_archs(*fields.at("archs"), toolkit, pin.places, mistakes);
      if (const auto [first, fresh] = profile.pins.emplace(toolkit, pin); !fresh) {
        throw mistake_at(word,
                         fmt::format("CUDA {} already has the list on line {}", to_string(toolkit),
                                     first->second.location.line),
                         "pin each version once");
      }
    });
  }
}

Profile parse_built_in(const EmbeddedFile& file) {
  return parse_profile(to_text(to_path(file.name).stem()), replace_all(std::string(file.text), "\r", ""),
                       "<built-in>/arch-profiles/" + std::string(file.name));
}

/// The user's profiles by name, the nearer folder first.
std::vector<fs::path> own_profile_files(const fs::path& matrix_file) {
  const fs::path beside = matrix_file.parent_path();
  std::vector<fs::path> files;
  for (const fs::path& parent : {beside, (beside / "..").lexically_normal()}) {
    const auto earlier = static_cast<std::ptrdiff_t>(files.size());
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator((parent / "arch-profiles").lexically_normal(), absent)) {
      const std::string extension = lower(to_text(entry.path().extension()));
      if (extension == ".yaml" || extension == ".yml") files.push_back(entry.path());
    }
    std::sort(files.begin() + earlier, files.end());
  }
  return files;
}

}  // namespace

Profile parse_profile(const std::string& name, const std::string& text, const std::string& origin) {
  Findings repeated;
  const YamlNode root = parse_yaml(text, origin, repeated);
  Mistakes mistakes;
  mistakes.add(repeated);
  const Fields fields = fields_of(root, {"schema", "description", "gpus", "pins"}, "a profile", mistakes);
  check_schema(fields);

  Profile profile{.name = name};
  Profile::Pin shared;
  read_field(fields, "description", mistakes,
             [&](const YamlNode& n) { profile.description = trim(as_text(n)); });
  read_field(fields, "gpus", mistakes,
             [&](const YamlNode& n) { shared.gpus = read_gpus(n, shared.places, mistakes); });
  const auto pins = fields.contains("pins") ? items_of(*fields.at("pins")) : std::vector<const YamlNode*>{};
  if (pins.empty()) {
    mistakes.add(root.location, "the profile has no pins", "add 'pins: [{cuda: 13.0, archs: [80, 90]}]'");
  }
  for (const YamlNode* pin : pins) mistakes.attempt(*pin, [&] { read_pin(*pin, shared, profile, mistakes); });
  mistakes.throw_if_any();
  return profile;
}

Strings profile_names(const fs::path& matrix_file) {
  std::vector<fs::path> files = own_profile_files(matrix_file);
  for (const EmbeddedFile& file : embedded::profiles()) files.push_back(to_path(file.name));
  Strings names;
  for (const fs::path& file : files) {
    if (!has(names, to_text(file.stem()))) names.push_back(to_text(file.stem()));
  }
  return names;
}

Profile find_profile(const std::string& name, const fs::path& matrix_file) {
  const auto is_named = [&](const fs::path& file) { return lower(to_text(file.stem())) == lower(name); };
  for (const fs::path& file : own_profile_files(matrix_file)) {
    if (is_named(file)) return parse_profile(to_text(file.stem()), read_config_text(file), to_text(file));
  }
  for (const EmbeddedFile& file : embedded::profiles()) {
    if (is_named(to_path(file.name))) return parse_built_in(file);
  }
  throw Error(
      Failure::input,
      fmt::format("no profile '{}' is built in, or in arch-profiles/ beside or above the matrix", name),
      suggestion(name, profile_names(matrix_file)));
}

std::vector<Profile> built_in_profiles() {
  std::vector<Profile> profiles;
  for (const EmbeddedFile& file : embedded::profiles()) profiles.push_back(parse_built_in(file));
  return profiles;
}

}  // namespace cuship::config
