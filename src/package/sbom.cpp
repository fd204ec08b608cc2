#include "package/sbom.hpp"

#include <fmt/format.h>

#include <map>

#include "base/json.hpp"
#include "base/library_name.hpp"
#include "base/sha256.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"

namespace cuship::package {
namespace {

Json sbom_property(const std::string& name, const std::string& value) {
  return {{"name", "cuship:" + name}, {"value", value}};
}

/// A UUID of version 8, made from the content so that a rebuild has the same. Attestations require one.
std::string serial_number(const std::string& content) {
  const std::string hex = sha256(content);
  return fmt::format("urn:uuid:{}-{}-8{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20, 12));
}

Json sbom_component(const BundledLibrary& library, const SbomSubject& subject) {
  Json component = {{"type", "library"},
                    {"bom-ref", library.path},
                    {"supplier", {{"name", "NVIDIA Corporation"}}},
                    {"name", library.name}};
  if (const std::string version = LibraryName(library.path).version; !version.empty())
    component["version"] = version;
  component["hashes"] = Json::array({{{"alg", "SHA-256"}, {"content", library.sha256}}});
  if (const cuda::LibraryFile* known = cuda::find_library_file(library.name)) {
    const std::string licence(known->library->licence);
    component["licenses"] = Json::array({{{"license", {{contains(licence, " ") ? "name" : "id", licence}}}}});
  }
  component["properties"] = Json::array(
      {sbom_property("path", library.path), sbom_property("bytes", std::to_string(library.bytes)),
       sbom_property("needed-by", library.needed_by), sbom_property("toolkit", subject.toolkit_version)});
  return component;
}

}  // namespace

std::string cyclonedx_document(const SbomSubject& subject, const Bundle& bundle) {
  const std::string release = subject.project + "-" + subject.version + "-" + subject.variant;
  Json components = Json::array();
  std::map<std::string, Strings> needs{{release, {}}};
  for (const BundledLibrary& library : bundle.libraries) needs[library.path];
  for (const BundledLibrary& library : bundle.libraries) {
    components.push_back(sbom_component(library, subject));
    needs[needs.contains(library.needed_by) ? library.needed_by : release].push_back(library.path);
  }
  Json dependencies = Json::array();
  for (const auto& [reference, paths] : needs) {
    if (!paths.empty()) dependencies.push_back({{"ref", reference}, {"dependsOn", paths}});
  }

  const Json tool = {
      {"type", "application"}, {"name", "cuship"}, {"version", std::string(program_version())}};
  const Json application = {{"type", "application"},
                            {"bom-ref", release},
                            {"name", subject.project},
                            {"version", subject.version},
                            {"properties", Json::array({sbom_property("variant", subject.variant)})}};
  return dump({{"bomFormat", "CycloneDX"},
               {"specVersion", "1.5"},
               {"serialNumber", serial_number(dump({application, components}))},
               {"version", 1},
               {"metadata", {{"tools", {{"components", Json::array({tool})}}}, {"component", application}}},
               {"components", components},
               {"dependencies", dependencies}});
}

}  // namespace cuship::package
