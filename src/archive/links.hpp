#pragma once

// Follows links among entries as a file system would after extraction, without touching one.

#include <map>
#include <set>
#include <string>

#include "archive/entry.hpp"
#include "base/finding.hpp"

namespace cuship::archive {

enum class LinkFault { none, dangling, absolute, escapes, loops };

struct LinkEnd {
  LinkFault fault = LinkFault::none;
  std::string name;  ///< The file or folder reached. Empty: the root.
  int hops = 0;      ///< How many links were followed, the first included.
};

class LinkResolver {
 public:
  /// `entries` must outlive this. Their parent folders need no entries of their own.
  explicit LinkResolver(const Entries& entries);

  LinkEnd follow(const Entry& link) const;
  /// Null if no entry has this name.
  const Entry* find(const std::string& name) const;
  bool is_folder(const std::string& name) const { return folders_.contains(name); }

 private:
  void walk(const std::string& target, LinkEnd& end) const;

  std::map<std::string_view, const Entry*> by_name_;
  std::set<std::string> folders_;
};

/// An error for each link that is dangling, absolute, circular or leads out of the archive.
Findings check_links(const Entries& entries);

/// The members as they are stored: under `prefix`, files and folders by name, and then each link before any
/// link that it leads through, because 7-Zip refuses a link to a link that it has already made.
Entries stored_members(const Entries& entries, const std::string& prefix);

}  // namespace cuship::archive
