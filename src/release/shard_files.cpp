#include "release/shard_files.hpp"

#include <fmt/core.h>

#include <set>

#include "archive/extract.hpp"
#include "archive/listing.hpp"

namespace cuship::release {
namespace {

constexpr const char* timings_member = "timings.json";
constexpr std::string_view entries_member = "ccache/";

std::string shard_name_start(const plan::Plan& plan) {
  return plan.project.name + "-" + plan.variant.name + ".shard-";
}

void merge_one(const plan::Plan& plan, const fs::path& file, plan::Measurements& measured) {
  // Unpacked beside the cache, so that each entry arrives whole, by a rename.
  const TempFolder unpacked(plan.facts.cache_folder);
  for (const archive::Entry& entry : archive::extract_archive(file, unpacked.path())) {
    if (entry.type != archive::EntryType::file || !entry.name.starts_with(entries_member)) continue;
    const fs::path target = plan.cache.value().folder / to_path(entry.name.substr(entries_member.size()));
    fs::create_directories(target.parent_path());
    // Older than this build, and far from eviction.
    fs::last_write_time(unpacked.path() / to_path(entry.name),
                        fs::file_time_type::clock::now() - std::chrono::minutes(1));
    fs::rename(unpacked.path() / to_path(entry.name), target);
  }
  const auto timings = plan::parse_measurements(read_file(unpacked.path() / timings_member), to_text(file));
  for (const auto& [object, cost] : timings.compiles) measured.compiles[object] = cost;
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const auto slash = text.find('/');
  const auto index = parse_integer(text.substr(0, slash));
  const auto count = slash == std::string_view::npos ? std::nullopt : parse_integer(text.substr(slash + 1));
  if (!index || !count || *index < 1 || *index > *count || *count > 256) {
    throw Error(Failure::input, fmt::format("--shard cannot be '{}'", text),
                "write I/N, such as 2/8, with I from 1 to N and N up to 256");
  }
  return {static_cast<int>(*index), static_cast<int>(*count)};
}

fs::path write_shard_file(const plan::Plan& plan, Shard shard, const std::vector<CacheEntry>& entries,
                          const plan::Measurements& timings, const fs::path& folder) {
  // Copies, since another build that shares the cache may replace or evict an entry at any time.
  const TempFolder copies(plan.workspace.root);
  write_file(copies.path() / timings_member, plan::to_json_text(timings));
  for (const CacheEntry& entry : entries) {
    if (!entry.used) continue;
    const fs::path copy =
        copies.path() / entries_member / entry.file.lexically_relative(plan.cache.value().folder);
    fs::create_directories(copy.parent_path());
    std::error_code evicted;
    fs::copy_file(entry.file, copy, evicted);
  }
  fs::path file =
      folder / to_path(fmt::format("{}{}-of-{}.tar", shard_name_start(plan), shard.index, shard.count));
  archive::write_archives(archive::list_folder(copies.path()).entries, {file});
  return file;
}

void merge_shard_files(Session& session, const fs::path& folder, plan::Measurements& measured) {
  const plan::Plan& plan = session.plan();
  const std::string start = shard_name_start(plan);
  std::set<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    const std::string name = to_text(entry.path().filename());
    if (name.starts_with(start) && name.ends_with(".tar") && entry.is_regular_file())
      files.insert(entry.path());
  }
  std::int64_t expected = files.empty() ? plan.variant.shards : 0;
  std::int64_t merged = 0;
  for (const fs::path& file : files) {
    expected = std::max(expected, parse_integer(split(to_text(file.stem()), "-").back()).value_or(0));
    try {
      merge_one(plan, file, measured);
      ++merged;
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      session.check({{"shard-lost",
                      Severity::warning,
                      "this shard is damaged: " + error.findings().front().message,
                      "",
                      {to_text(file)}}});
    }
  }
  if (merged >= expected) return session.say("merged " + count_of(static_cast<std::size_t>(merged), "shard"));
  session.check({{"shard-lost", Severity::warning,
                  fmt::format("{} of {} shards arrived in {}; what the cache lacks is compiled here", merged,
                              expected, to_text(folder))}});
}

}  // namespace cuship::release
