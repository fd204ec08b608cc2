#include "base/library_name.hpp"

#include "base/text.hpp"

namespace cuship {
namespace {

/// Wheel repair tools add a dash and 8 or 32 hexadecimal digits.
void drop_repair_hash(std::string& stem) {
  const std::size_t dash = stem.rfind('-');
  if (dash == std::string::npos || stem.size() - dash <= 8) return;
  if (stem.find_first_not_of("0123456789abcdef", dash + 1) == std::string::npos) stem.resize(dash);
}

/// Takes the numbers off "cublas64_13", "nvjitlink_130_0", "cupti64_2025.3.1" or "nvapi64", and returns what
/// followed their first underscore.
std::string take_windows_version(std::string& stem) {
  const std::size_t end = stem.find_last_not_of("0123456789_.") + 1;
  const std::string numbers = stem.substr(end);
  if (!numbers.starts_with("64") && !numbers.starts_with('_')) return {};
  stem.resize(end);
  return contains(numbers, "_") ? numbers.substr(numbers.find('_') + 1) : "";
}

}  // namespace

LibraryName::LibraryName(std::string_view path) {
  const std::string name = lower(path.substr(path.find_last_of("/\\") + 1));
  if (name.ends_with(".dll") || name.ends_with(".lib")) {
    kind = name.ends_with(".dll") ? Kind::dll : Kind::archive;
    stem = name.substr(0, name.size() - 4);
    drop_repair_hash(stem);
    const bool is_alternative = stem.ends_with(".alt");
    if (is_alternative) stem.resize(stem.size() - 4);
    version = take_windows_version(stem);
    if (is_alternative) stem += ".alt";
  } else {
    const std::size_t end = name.ends_with(".a") ? name.size() - 2 : (name + ".").rfind(".so.");
    if (end == std::string::npos) return;
    kind = name.ends_with(".a") ? Kind::archive : Kind::shared_object;
    version = name.substr(std::min(end + 4, name.size()));
    if (name.starts_with("lib")) stem = name.substr(3, end - 3);
    drop_repair_hash(stem);
  }
  stem = stem.substr(0, stem.find("_static"));
}

int LibraryName::major_version() const {
  const auto number = parse_integer(version.substr(0, version.find_first_not_of("0123456789"))).value_or(0);
  // A DLL may join the minor version on, and CUPTI's has a year.
  return number >= 1000 ? 0 : static_cast<int>(kind == Kind::dll && number >= 100 ? number / 10 : number);
}

bool LibraryName::is_plain_shared_object() const {
  return kind == Kind::shared_object && version.find_first_not_of("0123456789.") == std::string::npos;
}

std::string without_so_version(std::string_view path) {
  const LibraryName name(path);
  if (name.is_plain_shared_object() && !name.version.empty()) path.remove_suffix(name.version.size() + 1);
  return std::string(path);
}

}  // namespace cuship
