#include "cache/digests.hpp"

#include <array>
#include <cstring>

#include "base/sha256.hpp"

namespace cuship::cache {
namespace {

struct DigestCell {
  std::array<std::uint64_t, 5> file;  ///< Its device, inode, size and two times.
  std::array<char, 32> digest;
  std::uint64_t checksum;

  std::uint64_t sum() const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(this), offsetof(DigestCell, checksum)});
  }
};

/// A file may be in any cell of one bucket. The table has room for about 100,000.
using Bucket = std::array<DigestCell, 12>;
constexpr std::uint64_t bucket_bytes = 1024;
constexpr std::uint64_t bucket_count = 8192;
static_assert(sizeof(Bucket) <= bucket_bytes);

}  // namespace

Digests::Digests(const fs::path& table) {
  constexpr auto mode = std::ios::in | std::ios::out | std::ios::binary;
  table_.pubsetbuf(nullptr, 0);
  if (table_.open(table, mode) != nullptr) return;
  std::ofstream(table, std::ios::app).close();
  table_.open(table, mode);
}

std::string Digests::of(const fs::path& file) {
  const std::string name = to_text(file);
  return of(name, file_state(name));
}

std::string Digests::of(const std::string& file, const FileState& state) {
  if (state.kind != FileState::Kind::file) return {};
  DigestCell cell{{state.device, state.inode, state.size, static_cast<std::uint64_t>(state.modified),
                   static_cast<std::uint64_t>(state.changed)}};
  const auto start =
      static_cast<std::streamoff>((state.inode + state.device * 7919) % bucket_count * bucket_bytes);
  Bucket bucket{};
  std::unique_lock lock(mutex_);
  if (table_.pubseekpos(start) == std::streampos(start))
    table_.sgetn(reinterpret_cast<char*>(bucket.data()), sizeof bucket);
  lock.unlock();
  // The new digest replaces an older one of the same file. Otherwise it takes an empty cell, or else any.
  std::size_t place = static_cast<std::uint64_t>(state.changed / 1000) % bucket.size();
  for (std::size_t i = 0; i < bucket.size(); ++i) {
    const DigestCell& known = bucket[i];
    if (known.file == cell.file && known.checksum == known.sum())
      return {known.digest.begin(), known.digest.end()};
    if (known.checksum != 0 && (known.file[0] != state.device || known.file[1] != state.inode)) continue;
    place = i;
    break;
  }

  const bool can_be_remembered = shows_next_change(state);
  std::string digest;
  try {
    digest = sha256_file(to_path(file)).substr(0, cell.digest.size());
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return {};
  }
  if (file_state(file) != state) return {};
  if (!can_be_remembered) return digest;
  std::memcpy(cell.digest.data(), digest.data(), cell.digest.size());
  cell.checksum = cell.sum();
  const std::streamoff at = start + static_cast<std::streamoff>(place * sizeof cell);
  lock.lock();
  if (table_.pubseekpos(at) == std::streampos(at))
    table_.sputn(reinterpret_cast<const char*>(&cell), sizeof cell);
  return digest;
}

}  // namespace cuship::cache
