#pragma once

// The cache as one process of a build sees it: typed entries in the local store, and behind that any remote
// storage, which it reaches through the build's relay. Nothing here throws. A fault makes a miss, and is
// noted for the build to report once.
//
// An entry is a struct for base/fields.hpp, with a `type` that holds its name and version. The type is part
// of the entry's name, so a change to the struct needs only a new version there.

#include <functional>
#include <mutex>
#include <set>

#include "base/fields.hpp"
#include "base/sha256.hpp"
#include "cache/entry.hpp"
#include "cache/local_store.hpp"
#include "cache/relay_client.hpp"

namespace cuship::cache {

struct StoreSettings {
  fs::path folder;
  std::uint64_t size = 0;  ///< In bytes. Beyond it, the entries that were used longest ago are dropped.
  fs::path notes;  ///< A folder of the build's, where its processes note faults and the entries they use.
  bool reads_remote = true;  ///< Without this, entries still go to remote storage, but none is asked for.

  static auto fields(auto& self) { return std::tie(self.folder, self.size, self.notes, self.reads_remote); }
};

/// The first fault of the local store in the build.
std::optional<std::string> noted_fault(const StoreSettings& settings);
void note_fault(const StoreSettings& settings, const std::string& what);
/// The names of the entries that the build has read, written or touched, through stores that have since
/// closed.
std::set<std::string> entries_used(const StoreSettings& settings);

/// The contents of a file, which other entries name by the key that put_by_contents() gave.
struct Blob {
  static constexpr std::string_view type = "blob 1";
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.bytes); }
};

/// Several threads may share one. What it writes goes to remote storage once it closes.
class Store {
 public:
  explicit Store(StoreSettings settings, Purpose purpose = Purpose::results);
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  enum class From { anywhere, remote };

  /// Reads an entry, and counts it as used.
  template <typename Entry>
  std::optional<Entry> get(const std::string& key, From from = From::anywhere) {
    std::optional<Entry> entry = peek<Entry>(key, from);
    if (entry && from == From::anywhere) keep<Entry>(key);
    return entry;
  }

  /// Reads an entry that may turn out to be of no use.
  template <typename Entry>
  std::optional<Entry> peek(const std::string& key, From from = From::anywhere) {
    std::optional<Entry> entry;
    load(name_of<Entry>(key), from, [&](std::string_view value) { entry = from_bytes<Entry>(value); });
    return entry;
  }

  /// Counts an entry as used, and gives it to any remote storage that lacks it.
  template <typename Entry>
  void keep(const std::string& key) {
    const std::string name = name_of<Entry>(key);
    if (touch(name)) note(uses_.kept, name);
  }

  /// Replaces what the key holds.
  template <typename Entry>
  void put(const std::string& key, const Entry& entry) {
    save({std::string(Entry::type), key}, to_bytes(entry));
  }

  /// Puts an entry under its own digest, so that equal ones are kept once. Returns that key.
  template <typename Entry>
  std::string put_by_contents(const Entry& entry) {
    const std::string value = to_bytes(entry);
    std::string key = key_of_contents(value);
    if (has_whole(name_of<Entry>(key))) {
      keep<Entry>(key);
    } else {
      save({std::string(Entry::type), key}, value);
    }
    return key;
  }

  template <typename Entry>
  static std::string name_of(const std::string& key) {
    return EntryKey{std::string(Entry::type), key}.name();
  }

  /// Counts a local entry as used, so that it is not evicted. Returns whether it is there.
  bool touch(const std::string& name);
  /// The names of the entries that have been read, written or touched through this object.
  Strings used() const;

  const StoreSettings& settings() const { return settings_; }

 private:
  using Reader = std::function<void(std::string_view value)>;

  void load(const std::string& name, From from, const Reader& read);
  bool has_whole(const std::string& name) const;
  void save(const EntryKey& key, std::string_view value);
  void note(std::set<std::string>& names, const std::string& name);

  StoreSettings settings_;
  LocalStore local_;
  RelayClient relay_;
  std::set<std::string> used_;
  Uses uses_;
  mutable std::mutex mutex_;
};

}  // namespace cuship::cache
