#include "audit/local_version.hpp"

#include <fmt/format.h>

#include "archive/entry.hpp"
#include "audit/file_rules.hpp"

namespace cuship::audit {
namespace {

/// 12.4 for 1.0+cu124 and 1.0+pt25cuda12.4, and 12 for 1.0+cu12torch2.5.
std::optional<Version> toolkit_in_local_version(const std::string& version) {
  const std::string local =
      replace_all(lower(version.substr(std::min(version.find('+'), version.size()))), "cuda", "cu");
  for (auto at = local.find("cu1"); at != std::string::npos; at = local.find("cu1", at + 1)) {
    const std::string digits = local.substr(at + 2, local.find_first_not_of("0123456789", at + 2) - at - 2);
    const std::string rest = local.substr(at + 2 + digits.size());
    if (digits.size() == 3) return Version::parse(digits.substr(0, 2) + "." + digits.substr(2));
    const bool has_minor = (glob_match(".?", rest) || glob_match(".?.*", rest)) && is_digit(rest[1]);
    if (digits.size() == 2) return Version::parse(digits + (has_minor ? rest.substr(0, 2) : ""));
  }
  return std::nullopt;
}

std::optional<Finding> check_file(const Tree& tree, const std::string& version, const InventoryFile& file) {
  const auto named = toolkit_in_local_version(version);
  if (!named || !file.binary || file.binary->nvidia) return std::nullopt;
  const auto built_with = toolkit_of(*file.binary);
  if (!built_with) return std::nullopt;
  const bool same_major = built_with->part(0) == named->part(0);
  const auto other = named->parts.size() > 1 ? other_toolkit(*file.binary, named) : std::nullopt;
  if (same_major && !other) return std::nullopt;
  return Finding{
      Rule("local-version", same_major ? Severity::warning : Severity::error),
      fmt::format("its version, {}, names CUDA {}, and {} was built with {}", version, to_string(*named),
                  file.inner_path, other.value_or(fmt::format("CUDA {}", built_with->part(0)))),
      "name the toolkit that built it, as `local-version: true` does",
      {tree.name},
      archive::leaf_of(tree.name)};
}

}  // namespace

Findings check_local_versions(const Inventory& inventory) {
  Findings findings;
  for (std::size_t index = 0; index < inventory.trees.size(); ++index) {
    const Tree& tree = inventory.trees[index];
    if (!tree.package) continue;
    const std::string& given = tree.package->version;
    const std::string version = given.substr(0, given.find('+')) + "+" + tree.package->local;
    Findings own;
    for (const InventoryFile& file : inventory.files) {
      if (auto finding = file.tree == index ? check_file(tree, version, file) : std::nullopt)
        own.push_back(std::move(*finding));
    }
    if (!own.empty()) findings.push_back(std::ranges::max(own, {}, &Finding::severity));
  }
  return findings;
}

}  // namespace cuship::audit
