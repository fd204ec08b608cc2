#include "manifest/manifest.hpp"

#include <cmath>

#include "audit/render/report_json.hpp"
#include "base/error.hpp"
#include "base/redaction.hpp"
#include "cuda/gpus.hpp"
#include "manifest/compiles_json.hpp"
#include "manifest/variant_json.hpp"

// Each writer stands beside its reader. A reader throws a plain Error or a Json::exception, and
// read_manifest() adds the file's name.

namespace cuship::manifest {
namespace {

constexpr int manifest_schema = 1;

Json member_json(const archive::HashedEntry& member) {
  const archive::Entry& entry = member.entry;
  if (entry.type == archive::EntryType::link) return {{"name", entry.name}, {"link", entry.target}};
  return {{"name", entry.name}, {"bytes", entry.size}, {"mode", entry.mode}, {"sha256", member.sha256}};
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

Json asset_json(const Asset& asset) {
  return {{"name", asset.name}, {"bytes", asset.bytes}, {"sha256", asset.sha256}};
}

Asset read_asset(const Json& json) {
  Asset asset{json.at("name"), json.at("bytes"), json.at("sha256")};
  if (asset.name.empty() || asset.name.find_first_of("/\\:") != std::string::npos)
    throw Error(Failure::input, "'" + asset.name + "' is not a plain file name");
  return asset;
}

Json archive_json(const Archive& archive) {
  Json json = asset_json(archive);
  json["companion"] = archive.companion;
  if (!archive.extra.empty()) json["extra"] = archive.extra;
  if (!archive.part.empty()) json["part"] = archive.part;
  if (!archive.torch.empty()) json["torch"] = archive.torch;
  if (!archive.packed_sha256.empty()) json["packed_sha256"] = archive.packed_sha256;
  json["files"] = json_list(archive.files, member_json);
  return json;
}

Archive read_archive(const Json& json) {
  return {read_asset(json),
          json.value("companion", false),
          read_list(json.value("files", Json::array()), read_member),
          json.value("extra", ""),
          json.value("packed_sha256", ""),
          json.value("part", ""),
          json.value("torch", "")};
}

Json part_json(const Part& part) {
  return {{"name", part.name},
          {"gpus", cuda::capability_texts(part.gpus)},
          {"coverage", audit::report_json(part.coverage)}};
}

Part read_part(const Json& json, bool with_coverage) {
  return {{json.at("name"), cuda::resolve_gpus(json.at("gpus").get<Strings>())},
          with_coverage ? audit::read_report(json.at("coverage")) : audit::Report{}};
}

Json source_json(const Source& source) {
  return {{"commit", or_null(source.commit)},
          {"dirty", or_null(source.dirty)},
          {"changed", source.changed},
          {"folder", source.folder},
          {"path", source.path}};
}

Source read_source(const Json& json) {
  Source source{optional_at<std::string>(json, "commit"), optional_at<bool>(json, "dirty"),
                json.value("changed", Strings{}), json.at("folder"), json.at("path")};
  if (source.commit.value_or("").find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error(Failure::input, "its commit is not a hash");
  if (to_path(source.folder).has_root_path() || has(split(source.folder, "/\\"), ".."))
    throw Error(Failure::input, "its source folder lies outside the repository");
  return source;
}

Json tools_json(const std::map<std::string, Tool>& tools) {
  Json json = Json::object();
  for (const auto& [name, tool] : tools) {
    json[name] = {{"version", tool.version}};
    if (!tool.path.empty()) json[name]["path"] = tool.path;
    if (!tool.commit.empty()) json[name]["commit"] = tool.commit;
  }
  return json;
}

Json step_json(const RecordedStep& step) {
  return {{"name", step.name}, {"argv", without_secrets(step.argv)}};
}

RecordedStep read_step(const Json& json) { return {json.at("name"), json.at("argv").get<Strings>()}; }

void read_provenance(const Json& json, Manifest& manifest) {
  manifest.project = json.at("project").at("name");
  manifest.version = json.at("project").at("version");
  manifest.source = read_source(json.at("source"));
  for (const auto& [name, tool] : json.at("tools").items())
    manifest.tools[name] = {tool.at("version"), tool.value("path", ""), tool.value("commit", "")};
  manifest.cuda_flags = json.at("flags").at("cuda").get<Strings>();
  manifest.environment = json.at("environment").get<Environment>();
  manifest.steps = read_list(json.value("steps", Json::array()), read_step);
  manifest.jobs = json.value("jobs", 1);
  const Json counts = json.value("cuda_cache", Json::object());
  manifest.cuda_cache = {counts.value("hits", 0), counts.value("misses", 0), counts.value("uncached", 0)};
  if (json.contains("sbom")) manifest.sbom = read_asset(json.at("sbom"));
  manifest.attachments = read_list(json.value("attachments", Json::array()), read_asset);
  manifest.unsigned_files = read_list(json.value("unsigned_files", Json::array()), read_member);
  manifest.variant.name = json.value("variant", Json::object()).value("name", "");
  if (manifest.archives.empty()) throw Error(Failure::input, "it lists no archive");
}

Manifest read_all_but_variant(const Json& json, unsigned sections) {
  Manifest manifest{.archives = read_list(json.at("archives"), read_archive)};
  for (const Json& part : json.value("parts", Json::array()))
    manifest.parts.push_back(read_part(part, (sections & Section::coverage) != 0));
  if ((sections & Section::provenance) != 0) read_provenance(json, manifest);
  if ((sections & Section::compiles) != 0 && json.contains("compiles"))
    manifest.compiles = read_compiles(json.at("compiles"));
  if ((sections & Section::coverage) == 0) return manifest;
  manifest.coverage = audit::read_report(json.at("coverage"));
  // The rows of GPUs depend on the platform.
  const Json variant = json.value("variant", Json::object());
  if (variant.value("cpu", "") == to_string(Cpu::arm64)) manifest.variant.cpu = Cpu::arm64;
  if (variant.value("os", "") == to_string(Os::windows)) manifest.variant.os = Os::windows;
  for (const auto& [phase, seconds] : json.at("timings").items())
    manifest.timings.push_back({phase, seconds});
  return manifest;
}

}  // namespace

Json timings_json(const std::vector<PhaseTime>& timings) {
  Json json = Json::object();
  for (const PhaseTime& phase : timings) json[phase.name] = std::round(phase.seconds * 1000) / 1000;
  return json;
}

Json cache_counts_json(const plan::CacheCounts& counts) {
  return {{"hits", counts.hits}, {"misses", counts.misses}, {"uncached", counts.uncached}};
}

std::string to_json_text(const Manifest& manifest) {
  Json json = {{"schema", manifest_schema},
               {"project", {{"name", manifest.project}, {"version", manifest.version}}},
               {"source", source_json(manifest.source)},
               {"variant", variant_json(manifest.variant)},
               {"tools", tools_json(manifest.tools)},
               {"flags", {{"cuda", without_secrets(manifest.cuda_flags)}}},
               {"environment", without_secrets(manifest.environment)},
               {"steps", json_list(manifest.steps, step_json)},
               {"jobs", manifest.jobs},
               {"timings", timings_json(manifest.timings)},
               {"cuda_cache", cache_counts_json(manifest.cuda_cache)},
               {"coverage", audit::report_json(manifest.coverage)},
               {"archives", json_list(manifest.archives, archive_json)}};
  if (!manifest.parts.empty()) json["parts"] = json_list(manifest.parts, part_json);
  if (manifest.variant.uses_cuda) json["compiles"] = compiles_json(manifest.compiles);
  if (manifest.sbom) json["sbom"] = asset_json(*manifest.sbom);
  if (!manifest.attachments.empty()) json["attachments"] = json_list(manifest.attachments, asset_json);
  if (!manifest.unsigned_files.empty())
    json["unsigned_files"] = json_list(manifest.unsigned_files, member_json);
  return dump(json);
}

std::vector<Asset> Manifest::assets() const {
  std::vector<Asset> all(archives.begin(), archives.end());
  all.insert(all.end(), attachments.begin(), attachments.end());
  if (sbom) all.push_back(*sbom);
  return all;
}

namespace {

Manifest parse_manifest(const std::string& text, const fs::path& file, unsigned sections) {
  const auto not_a_manifest = [&](const std::string& why) {
    return Error(Failure::input, "not a cuship manifest: " + why,
                 "name the NAME.manifest.json that `cuship build` wrote", {to_text(file)});
  };
  const Json json = parse_json(text, to_text(file));
  if (json.contains("schema") && json["schema"] != manifest_schema) {
    throw Error(Failure::input,
                "the manifest has schema " + json["schema"].dump() + ", and this cuship reads 1",
                "use a newer cuship", {to_text(file)});
  }
  Manifest manifest;
  try {
    if (!json.contains("schema")) throw Error(Failure::input, "it has no schema");
    if ((sections & Section::variant) != 0 && !json.contains("variant"))
      throw Error(Failure::input, "it has no variant");
    manifest = read_all_but_variant(json, sections);
  } catch (const Json::exception& problem) {
    throw not_a_manifest(complaint(problem));
  } catch (const Error& error) {
    throw not_a_manifest(error.findings().front().message);
  }
  // The variant is read as a matrix's is, so its mistakes come with their own fixes.
  if ((sections & Section::variant) != 0) manifest.variant = read_variant(json["variant"], file);
  return manifest;
}

}  // namespace

Manifest read_manifest(const fs::path& file, unsigned sections) {
  return parse_manifest(read_file(file), file, sections);
}

std::map<std::string, Manifest> manifests_in(const fs::path& folder) {
  std::map<std::string, Manifest> manifests;
  const fs::path listed = folder.empty() ? "." : folder;
  if (!fs::is_directory(listed)) return manifests;
  for (const auto& entry : fs::directory_iterator(listed, fs::directory_options::skip_permission_denied)) {
    const std::string name = to_text(entry.path().filename());
    if (!name.ends_with(plan::manifest_suffix) || !entry.is_regular_file()) continue;
    const std::optional<std::string> text = read_if_readable(entry.path());
    if (!text) {
      const std::error_code cause(errno, std::generic_category());
      if (cause == std::errc::permission_denied) continue;
      throw fs::filesystem_error("cannot read", entry.path(), cause);
    }
    try {
      manifests.emplace(name, parse_manifest(*text, entry.path(), Section::provenance));
    } catch (const Error& error) {  // It is someone else's.
      if (error.failure() == Failure::interrupted) throw;
    }
  }
  return manifests;
}

}  // namespace cuship::manifest
