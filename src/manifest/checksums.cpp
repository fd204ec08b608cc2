#include "manifest/checksums.hpp"

#include "base/text.hpp"
#include "config/release_names.hpp"
#include "manifest/manifest.hpp"
#include "plan/plan.hpp"

namespace cuship::manifest {
namespace {

constexpr std::size_t sha256_digits = 64;

/// The file that a line in sha256sum's own format is about. Empty for any other line.
std::string file_of_line(const std::string& line) {
  const bool is_sum = line.size() > sha256_digits + 2 && line[sha256_digits] == ' ' &&
                      line.find_first_not_of("0123456789abcdef") == sha256_digits;
  return is_sum ? std::string(trim(line.substr(sha256_digits + 2))) : "";
}

Strings checksum_lines(const fs::path& folder) {
  const fs::path list = folder / plan::checksums_name;
  Strings lines = split_exactly(fs::exists(list) ? read_file(list) : "", '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace

Checksums read_checksums(const std::string& text) {
  Checksums sums;
  for (const std::string& line : split(text, "\n")) sums[file_of_line(line)] = line.substr(0, sha256_digits);
  sums.erase("");
  return sums;
}

std::string checksums_text(const Checksums& sums) {
  std::string text;
  for (const auto& [name, sum] : sums) text += sum + "  " + name + "\n";
  return text;
}

std::string merged_checksums(const fs::path& folder, Checksums sums, const Checksums& dropped) {
  const std::set<std::string> released = released_names(folder);
  std::string users_lines;
  for (const std::string& line : checksum_lines(folder)) {
    const std::string name = file_of_line(line);
    if (dropped.contains(name)) continue;
    std::error_code unreadable;
    if (!sums.contains(name) && !released.contains(name)) {
      users_lines += line + "\n";
    } else if (fs::exists(folder / to_path(name), unreadable)) {
      sums.emplace(name, line.substr(0, sha256_digits));
    }
  }
  return users_lines + checksums_text(sums);
}

std::set<std::string> released_names(const fs::path& folder) {
  constexpr std::string_view ending = plan::manifest_suffix;
  const std::map<std::string, Manifest> manifests = manifests_in(folder);
  std::set<std::string> names;
  for (const std::string& line : checksum_lines(folder)) {
    const std::string name = file_of_line(line);
    if (!name.ends_with(ending)) continue;
    for (const Asset& asset : manifests.contains(name) ? manifests.at(name).assets() : std::vector<Asset>{})
      names.insert(asset.name);
    // The manifest may have been deleted along with its archives.
    const std::string stem = name.substr(0, name.size() - ending.size());
    names.insert({name, stem + plan::sbom_suffix});
    for (const std::string& format : config::archive_formats())
      names.insert({stem + "." + format, config::runtime_stem(stem) + "." + format});
  }
  return names;
}

}  // namespace cuship::manifest
