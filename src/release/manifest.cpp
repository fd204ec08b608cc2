#include "release/manifest.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace cuship::release {
namespace {

Error not_a_manifest(const fs::path& file, const std::string& why) {
  return {Failure::input,
          "not a cuship manifest: " + why,
          "name the NAME.manifest.json that `cuship build` wrote",
          {to_text(file)}};
}

archive::HashedEntry read_member(const Json& json) {
  archive::HashedEntry member{{json.at("name")}};
  if (json.contains("link")) {
    member.entry.type = archive::EntryType::link;
    member.entry.target = json.at("link");
    return member;
  }
  member.entry.size = json.at("bytes");
  member.entry.mode = json.at("mode");
  member.sha256 = json.at("sha256");
  return member;
}

ManifestAsset read_asset(const Json& json, const fs::path& file) {
  ManifestAsset asset{json.at("name"), json.at("bytes"), json.at("sha256")};
  if (asset.name.empty() || asset.name.find_first_of("/\\:") != std::string::npos) {
    throw not_a_manifest(file, "'" + asset.name + "' is not a plain file name");
  }
  for (const Json& member : json.value("files", Json::array())) asset.files.push_back(read_member(member));
  return asset;
}

Manifest read_fields(const Json& json, const fs::path& file) {
  Manifest manifest{file, json.at("project").at("name"), json.at("project").at("version")};
  const Json& source = json.at("source");
  if (!source.at("commit").is_null()) manifest.commit = source.at("commit");
  if (manifest.commit.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw not_a_manifest(file, "its commit is not a hash");
  }
  manifest.dirty = source.at("dirty") == true;
  manifest.source_folder = source.at("folder");
  if (to_path(manifest.source_folder).has_root_path() || has(split(manifest.source_folder, "/\\"), "..")) {
    throw not_a_manifest(file, "its source folder lies outside the repository");
  }
  manifest.source_path = source.at("path");
  manifest.variant = dump(json.at("variant"));
  for (const auto& [name, tool] : json.at("tools").items()) manifest.tools[name] = tool.at("version");
  manifest.cuda_flags = json.at("flags").at("cuda").get<Strings>();
  manifest.environment = json.at("environment").get<Environment>();
  for (const Json& asset : json.at("archives")) manifest.archives.push_back(read_asset(asset, file));
  if (manifest.archives.empty()) throw not_a_manifest(file, "it lists no archive");
  if (json.contains("sbom")) manifest.others.push_back(read_asset(json.at("sbom"), file));
  return manifest;
}

}  // namespace

Manifest read_manifest(const fs::path& file) {
  const Json json = parse_json(read_file(file), to_text(file));
  try {
    if (const int schema = json.at("schema"); schema != 1) {
      throw Error(Failure::input,
                  "the manifest has schema " + std::to_string(schema) + ", and this cuship reads 1",
                  "use a newer cuship", {to_text(file)});
    }
    return read_fields(json, file);
  } catch (const Json::exception& problem) {
    throw not_a_manifest(file, complaint(problem));
  }
}

}  // namespace cuship::release
