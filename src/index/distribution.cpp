#include "index/distribution.hpp"

#include <fmt/format.h>

#include "archive/reader.hpp"
#include "audit/scan/package.hpp"
#include "audit/scan/wheel_name.hpp"
#include "config/release_names.hpp"
#include "config/wheel_values.hpp"

namespace cuship::index {
namespace {

/// A version with its local part as pip compares it.
std::pair<std::string, std::string> comparable(const std::string& version) {
  const audit::WheelName name{.version = replace_all(lower(version), "-", "_")};
  return {name.public_version(), config::normal_local_version(name.local_version())};
}

}  // namespace

std::string version_in_name(const std::string& name) {
  if (const auto wheel = audit::WheelName::parse(name)) return wheel->version;
  const std::string stem = name.substr(0, name.rfind(".tar.gz"));
  return stem.substr(stem.rfind('-') + 1);
}

std::optional<Distribution> read_distribution(const fs::path& file) {
  Distribution found{file};
  const std::string name = found.name();
  if (!found.is_wheel() && !name.ends_with(".tar.gz")) return std::nullopt;
  archive::read_archive(file, [&](archive::Member& member) {
    if (audit::is_core_metadata(member.entry.name, found.is_wheel())) found.metadata = member.read_all();
  });
  if (!found.is_wheel() && found.metadata.empty()) return std::nullopt;

  const auto refusal = [&](const std::string& why, const std::string& fix) {
    return Error(
        Failure::input,
        {{"index-refused", "pip would not take it from an index, since " + why, fix, {to_text(file)}, name}});
  };
  const std::string package = config::package_spelling(audit::header_value(found.metadata, "name"));
  const std::string version = audit::header_value(found.metadata, "version");
  const auto is_plain = [](char c) { return is_letter_or_digit(c) || c == '_'; };
  if (package.empty() || version.empty() || !std::ranges::all_of(package, is_plain))
    throw refusal("it has no metadata with a proper name and version", "build it with `pip wheel`");
  const std::string named = version_in_name(name);
  if ((found.is_wheel() && !audit::WheelName::parse(name)) ||
      config::package_spelling(name.substr(0, name.find("-" + named))) != package) {
    throw refusal(
        "its name is not that of the package " + package,
        "name a wheel PACKAGE-VERSION-PYTHON-ABI-PLATFORM.whl, and an sdist PACKAGE-VERSION.tar.gz");
  }
  found.project = replace_all(package, "_", "-");
  found.local = comparable(version).second;
  if (comparable(named) != comparable(version) || (found.local.empty() && contains(version, "+"))) {
    throw refusal(fmt::format("its name has the version {}, and its metadata {}", named, version),
                  "give both the same; beside `wheel-name`, write that label in `local-version` too");
  }
  return found;
}

}  // namespace cuship::index
