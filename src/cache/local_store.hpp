#pragma once

// The entries on this machine, a file for each. A file appears whole, by a rename, so any number of builds
// can share the folder without locks. Its modification time is when it was last used.
//
//   entries/XX/NAME   an entry, under the first two digits of its name
//   ledger            the bytes of each entry that was added, so that a build need not list them all
//   limit             the size that the last build allowed
//   counts            the hits and misses of all builds
//   digests           see digests.hpp
//   ccache/           the folder of the ccache that takes what cuship cannot key

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace cuship::cache {

/// Running totals, by a name of the caller's choice.
using Counts = std::map<std::string, std::int64_t>;

/// Its methods throw if the folder cannot be written.
class LocalStore {
 public:
  explicit LocalStore(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& folder() const { return folder_; }
  fs::path file_of(const std::string& name) const;
  fs::path digests_file() const { return folder_ / "digests"; }
  fs::path ccache_folder() const { return folder_ / "ccache"; }

  std::optional<std::string> read(const std::string& name) const;
  /// Counts the entry as used. Returns whether it is there.
  bool touch(const std::string& name) const;
  void write(const std::string& name, std::string_view bytes) const;

  /// The bytes of all entries, by the ledger. An entry that was replaced counts twice until the next
  /// eviction.
  std::uint64_t size() const;
  /// The same by listing the files, with ccache's among them.
  std::uint64_t size_on_disk() const;
  /// What keep_within() was last given. 0 if there was no such call.
  std::uint64_t last_limit() const;

  /// If the entries take more than `limit`, drops those that were used longest ago. Returns whether it did.
  bool keep_within(std::uint64_t limit) const;
  /// Drops all that has not been used since `time`, ccache's entries included.
  void drop_unused_since(fs::file_time_type time) const;
  /// The time by the clock that dates the entries, which may be coarser than ours, or another machine's.
  fs::file_time_type now() const;

  Counts counts() const;
  void add_counts(const Counts& more) const;

 private:
  fs::path folder_;
};

}  // namespace cuship::cache
