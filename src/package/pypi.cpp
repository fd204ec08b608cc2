#include "package/pypi.hpp"

#include "audit/loader/loadability.hpp"
#include "audit/scan/scan.hpp"
#include "base/byte_reader.hpp"
#include "base/mapped_file.hpp"
#include "package/wheel_file.hpp"

namespace cuship::package {
namespace {

Finding refusal(const fs::path& wheel, const std::string& what, const std::string& fix) {
  const std::string name = to_text(wheel.filename());
  return {"pypi-refused",
          "PyPI would refuse this wheel for " + what,
          fix + ", or take the variant out of `pypi`",
          {name},
          name};
}

/// A local header has its flags at 6, the packed size at 18, and the lengths of the name and the extra field
/// at 26 and 28.
bool has_data_descriptor(const fs::path& wheel) {
  const MappedFile mapped(wheel);
  const ByteReader zip(mapped.bytes(), "the wheel");
  for (std::uint64_t at = 0; zip.holds(at, 30) && zip.u32(at) == 0x04034b50;
       at += std::uint64_t{30} + zip.u32(at + 18) + zip.u16(at + 26) + zip.u16(at + 28)) {
    if ((zip.u16(at + 6) & 8) != 0) return true;
  }
  return false;
}

}  // namespace

Findings check_for_pypi(const fs::path& wheel) {
  audit::Inventory inventory = audit::scan({wheel}, {.depth = binary::Depth::headers});
  inventory.trees.at(0).name = to_text(wheel.filename());
  Findings findings = audit::check_loadability(inventory).findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.rule != "wheel-size"; });
  for (Finding& finding : findings) finding.set_severity(Severity::error);

  const audit::Package package = inventory.trees.at(0).package.value_or(audit::Package{});
  for (const std::string& tag : package.platforms) {
    if (tag.starts_with("linux_") && !tag.starts_with("linux_armv"))
      findings.push_back(refusal(wheel, "its tag " + tag,
                                 "leave `repair` on and build with --install-toolkit, for a manylinux tag"));
  }
  for (const audit::Requirement& requirement : package.requirements) {
    if (requirement.is_url)
      findings.push_back(refusal(wheel, "requiring " + requirement.name + " from a URL",
                                 "require it by its name and version"));
  }
  for (const std::string& classifier : package.classifiers) {
    if (classifier.starts_with("Private ::"))
      findings.push_back(refusal(wheel, "its classifier '" + classifier + "'", "remove that"));
  }
  if (has_data_descriptor(wheel))
    findings.push_back(
        refusal(wheel, "a data descriptor in its zip", "pack it again with `python -m wheel pack`"));
  return findings;
}

Findings check_version_for_pypi(const fs::path& wheel) {
  const std::string local = name_of_wheel(wheel).local_version();
  if (local.empty()) return {};
  return {refusal(wheel, "the local part of its version, +" + local,
                  "have the project give a plain version for a tag")};
}

}  // namespace cuship::package
