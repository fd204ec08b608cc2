#include "host/shared_files.hpp"

#include "base/mapped_file.hpp"
#include "host/query.hpp"
#include "host/toolkit_layout.hpp"

namespace cuship::host {
namespace {

constexpr std::uintmax_t least_shared_bytes = 1'000'000;

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  return fs::is_regular_file(fs::symlink_status(other)) && fs::file_size(one) == fs::file_size(other) &&
         !fs::equivalent(one, other) && MappedFile(one).bytes() == MappedFile(other).bytes();
}

}  // namespace

void share_large_files(const fs::path& prefix, const std::vector<fs::path>& others) {
  std::vector<fs::path> files;
  walk_folder(prefix, [&](const fs::directory_entry& entry) {
    if (!entry.is_symlink() && entry.is_regular_file() && entry.file_size() >= least_shared_bytes)
      files.push_back(entry.path());
    return true;
  });
  for (const fs::path& file : files) {
    for (const fs::path& other : others) {
      const fs::path twin = other / file.lexically_relative(prefix);
      if (!is_present(other / installed_marker) || !have_same_bytes(file, twin)) continue;
      const fs::path link = fs::path(file) += "." + random_token();
      std::error_code no_hard_links;
      fs::create_hard_link(twin, link, no_hard_links);
      if (!no_hard_links) fs::rename(link, file);
      break;
    }
  }
}

}  // namespace cuship::host
