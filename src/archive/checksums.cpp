#include "archive/checksums.hpp"

#include <map>

#include "base/system.hpp"
#include "base/text.hpp"

namespace cuship::archive {

void update_checksums(const fs::path& folder, const std::vector<Written>& files) {
  constexpr std::size_t digits = 64;
  const fs::path list = folder / "SHA256SUMS";
  const FileLock lock(folder / ".SHA256SUMS.lock");
  std::map<std::string, std::string> sums;
  for (const std::string& line : split(fs::exists(list) ? read_file(list) : "", "\n")) {
    if (line.size() <= digits + 2 || line[digits] != ' ') continue;
    const std::string name = line.substr(digits + 2);
    std::error_code ignored;
    if (fs::exists(folder / to_path(name), ignored)) sums[name] = line.substr(0, digits);
  }
  for (const Written& file : files) sums[to_text(file.path.filename())] = file.sha256;
  std::string text;
  for (const auto& [name, sum] : sums) text += sum + "  " + name + "\n";
  write_file(list, text);
}

}  // namespace cuship::archive
