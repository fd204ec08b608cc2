#include "cache/local_store.hpp"

#include <fmt/format.h>

#include "base/system.hpp"
#include "cache/entry.hpp"

namespace cuship::cache {
namespace {

struct StoredFile {
  fs::path path;
  std::uint64_t bytes = 0;
  fs::file_time_type last_used;
};

/// The files in the subfolders of `folder`. The store's own accounts lie in `folder` itself.
std::vector<StoredFile> files_below(const fs::path& folder, const fs::path& skipped = {}) {
  std::vector<StoredFile> files;
  std::error_code gone;  // Another build may be evicting.
  for (fs::recursive_directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    if (entry->path() == skipped) entry.disable_recursion_pending();
    if (entry.depth() == 0 || !entry->is_regular_file(gone)) continue;
    const std::uint64_t bytes = entry->file_size(gone);
    if (!gone) files.push_back({entry->path(), bytes, entry->last_write_time(gone)});
  }
  return files;
}

std::uint64_t bytes_of(const std::vector<StoredFile>& files) {
  std::uint64_t bytes = 0;
  for (const StoredFile& file : files) bytes += file.bytes;
  return bytes;
}

std::uint64_t sum_of_lines(const fs::path& file) {
  std::uint64_t sum = 0;
  for (const std::string& line : split(read_if_readable(file).value_or(""), "\n"))
    sum += static_cast<std::uint64_t>(std::max<std::int64_t>(parse_integer(line).value_or(0), 0));
  return sum;
}

void write_number(const fs::path& file, std::uint64_t number) {
  write_file(file, fmt::format("{}\n", number));
}

}  // namespace

fs::path LocalStore::file_of(const std::string& name) const {
  return folder_ / "entries" / name.substr(0, 2) / name;
}

std::optional<std::string> LocalStore::read(const std::string& name) const {
  return read_if_readable(file_of(name));
}

bool LocalStore::touch(const std::string& name) const { return touch_file(file_of(name)); }

void LocalStore::write(const std::string& name, std::string_view bytes) const {
  write_file(file_of(name), bytes);
  append_to_file(folder_ / "ledger", fmt::format("{}\n", bytes.size()));
}

std::uint64_t LocalStore::size() const { return sum_of_lines(folder_ / "ledger"); }

std::uint64_t LocalStore::size_on_disk() const { return bytes_of(files_below(folder_)); }

std::uint64_t LocalStore::last_limit() const { return sum_of_lines(folder_ / "limit"); }

bool LocalStore::keep_within(std::uint64_t limit) const {
  constexpr std::uintmax_t longest_ledger = 100'000;
  if (last_limit() != limit) write_number(folder_ / "limit", limit);
  // A ledger that is long or lost is written afresh from the files.
  std::error_code lost;
  if (fs::file_size(folder_ / "ledger", lost) < longest_ledger && size() <= limit) return false;
  std::vector<StoredFile> files = files_below(folder_, ccache_folder());
  // A new temporary file is left alone, since another build is about to rename it. An old one is from a
  // killed build, and is evicted like an entry.
  std::erase_if(files, [recently = now() - std::chrono::hours(1)](const StoredFile& file) {
    return file.last_used > recently && !is_entry_name(to_text(file.path.filename()));
  });
  std::uint64_t bytes = bytes_of(files);
  const bool is_full = bytes > limit;
  std::ranges::sort(files, {}, &StoredFile::last_used);
  // A tenth is cleared, so that the next builds need not list the files again.
  for (auto file = files.begin(); is_full && bytes > limit / 10 * 9 && file != files.end(); ++file) {
    std::error_code in_use;  // Windows keeps a file that another build has open.
    fs::remove(file->path, in_use);
    if (!in_use) bytes -= file->bytes;
  }
  write_number(folder_ / "ledger", bytes);
  return is_full;
}

void LocalStore::drop_unused_since(fs::file_time_type time) const {
  for (const StoredFile& file : files_below(folder_)) {
    if (file.last_used < time) fs::remove(file.path);
  }
  write_number(folder_ / "ledger", bytes_of(files_below(folder_, ccache_folder())));
}

fs::file_time_type LocalStore::now() const {
  const fs::path marker = folder_ / ("now-" + random_token());
  write_file(marker, "");
  const fs::file_time_type time = fs::last_write_time(marker);
  fs::remove(marker);
  return time;
}

Counts LocalStore::counts() const {
  Counts counts;
  for (const std::string& line : split(read_if_readable(folder_ / "counts").value_or(""), "\n")) {
    const Strings words = split(line, " ");
    if (words.size() == 2) counts[words[0]] += parse_integer(words[1]).value_or(0);
  }
  return counts;
}

void LocalStore::add_counts(const Counts& more) const {
  const FileLock lock(folder_ / "counts.lock");
  Counts sums = counts();
  for (const auto& [name, count] : more) sums[name] += count;
  std::string text;
  for (const auto& [name, count] : sums) text += fmt::format("{} {}\n", name, count);
  write_file(folder_ / "counts", text);
}

}  // namespace cuship::cache
