#include "archive/duplicates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "archive/source.hpp"
#include "base/library_name.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"

namespace cuship::archive {
namespace {

constexpr std::uint64_t large_file = 256'000;
constexpr std::size_t compared_block = 128'000;

/// Files with the same content, as ascending indexes into the entries.
using DuplicateSet = std::vector<std::size_t>;

bool same_bytes(const Entry& a, const Entry& b) {
  std::error_code ignored;
  if (fs::equivalent(a.source, b.source, ignored)) return true;
  std::string left;
  std::string right;
  for (std::uint64_t at = 0; at < a.size && left == right; at += left.size()) {
    left.resize(std::min<std::uint64_t>(compared_block, a.size - at));
    right.resize(left.size());
    read_source(a, at, left);
    read_source(b, at, right);
  }
  return left == right;
}

/// Tells most files of one size apart, so that many such files are not compared pair by pair.
std::string fingerprint(const Entry& entry) {
  constexpr std::size_t sample = 4096;
  std::string samples(3 * sample, '\0');
  for (std::size_t i = 0; i < 3; ++i)
    read_source(entry, (entry.size - sample) / 2 * i, {&samples[i * sample], sample});
  return sha256(samples);
}

std::vector<DuplicateSet> find_duplicates(const Entries& entries) {
  std::map<std::uint64_t, DuplicateSet> by_size;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].type == EntryType::file && entries[i].size >= large_file)
      by_size[entries[i].size].push_back(i);
  }
  std::vector<DuplicateSet> found;
  for (const auto& [size, candidates] : by_size) {
    if (candidates.size() < 2) continue;
    std::map<std::string, std::vector<DuplicateSet>> by_fingerprint;
    for (const std::size_t index : candidates) {
      std::vector<DuplicateSet>& sets = by_fingerprint[fingerprint(entries[index])];
      const auto match = std::find_if(sets.begin(), sets.end(), [&](const DuplicateSet& set) {
        return same_bytes(entries[set[0]], entries[index]);
      });
      (match == sets.end() ? sets.emplace_back() : *match).push_back(index);
    }
    for (const auto& [ignored, sets] : by_fingerprint) {
      std::copy_if(sets.begin(), sets.end(), std::back_inserter(found),
                   [](const DuplicateSet& set) { return set.size() > 1; });
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string describe_duplicates(const Entries& entries, const DuplicateSet& duplicates) {
  Strings names;
  for (const std::size_t index : duplicates) names.push_back(entries[index].name);
  return fmt::format("{} are identical ({} each)", join(names, ", "),
                     format_size(entries[duplicates[0]].size));
}

}  // namespace

Findings report_duplicates(const Entries& entries) {
  Findings findings;
  for (const DuplicateSet& duplicates : find_duplicates(entries)) {
    findings.push_back({"duplicate-files",
                        describe_duplicates(entries, duplicates),
                        "store them once with --link-duplicates (in a matrix, link-duplicates: true)",
                        {},
                        entries[duplicates.back()].name});
  }
  return findings;
}

Findings link_duplicates(Entries& entries, bool only_versions) {
  const auto library_of = [&](std::size_t index) { return without_so_version(entries[index].name); };
  Findings findings;
  for (DuplicateSet duplicates : find_duplicates(entries)) {
    const std::string library = library_of(duplicates.back());
    std::erase_if(duplicates,
                  [&](std::size_t index) { return only_versions && library_of(index) != library; });
    if (duplicates.size() < 2) continue;
    // The last by name is the most specific, as libx.so.1.2 is beside libx.so.1 and libx.so.
    Entry& kept = entries[duplicates.back()];
    findings.push_back({Rule("duplicate-files", Severity::note),
                        describe_duplicates(entries, duplicates) + "; stored once",
                        "",
                        {},
                        kept.name});
    for (const std::size_t index : duplicates) {
      Entry& copy = entries[index];
      if (&copy == &kept) continue;
      kept.mode |= copy.mode;
      const fs::path target =
          to_path("./" + kept.name).lexically_relative(to_path("./" + copy.name).parent_path());
      copy = {.name = copy.name, .type = EntryType::link, .mode = 0777, .target = to_text(target)};
    }
  }
  return findings;
}

}  // namespace cuship::archive
