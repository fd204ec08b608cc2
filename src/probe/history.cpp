#include "probe/history.hpp"

#include "base/error.hpp"
#include "base/own_folder.hpp"
#include "cache/local_store.hpp"

namespace cuship::probe {
namespace {

std::optional<plan::Measurements> read_measurements(const fs::path& file) {
  try {
    return plan::parse_measurements(read_file(file), to_text(file));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The cache entries used by the last build of each variant built in the past week, in bytes.
std::uint64_t recent_footprints(const fs::path& cache_folder) {
  std::uint64_t bytes = 0;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(cache_folder / "measurements", ignored)) {
    if (entry.path().extension() != ".json" || !entry.is_regular_file(ignored) || is_expired(entry.path()))
      continue;
    if (const auto measured = read_measurements(entry.path())) bytes += measured->cache_bytes;
  }
  return bytes;
}

std::optional<std::uint64_t> fixed_cache_size() {
  const auto text = get_env("CUSHIP_CACHE_SIZE");
  if (!text) return std::nullopt;
  const auto size = parse_size(*text);
  if (!size || *size == 0)
    throw Error(Failure::input, "CUSHIP_CACHE_SIZE cannot be '" + *text + "'", "give a size such as 5GB");
  return size;
}

}  // namespace

plan::Measurements load_measurements(const fs::path& cache_folder, const std::string& project,
                                     const std::string& variant) {
  return read_measurements(plan::measurements_file(cache_folder, project, variant))
      .value_or(plan::Measurements{});
}

Findings save_measurements(const plan::CompilePlan& plan, const plan::Measurements& measurements) {
  const fs::path& file = plan.measurements;
  if (fs::exists(fs::symlink_status(file)) && !read_measurements(file)) {
    Finding finding = foreign_file(file);
    finding.set_severity(Severity::warning);
    return {finding};
  }
  try {
    write_file(file, plan::to_json_text(measurements));
  } catch (const Error& error) {
    const Finding& cause = error.findings().front();
    return {{Rule("cache-unwritable", Severity::warning), cause.message, cause.fix, cause.location}};
  }
  return {};
}

plan::CacheFacts cache_facts(const fs::path& cache_folder) {
  const cache::LocalStore store(plan::store_folder(cache_folder));
  return {host::free_disk(cache_folder), recent_footprints(cache_folder), fixed_cache_size(),
          store.last_limit(), store.size()};
}

bool is_abandoned(const plan::Workspace& workspace) {
  if (!is_own_folder(workspace.root)) return false;
  if (fs::exists(workspace.abandoned())) return true;
  if (!fs::exists(workspace.running())) return false;
  const FileLock lock(workspace.lock(), std::try_to_lock);
  return lock.held() && (fs::exists(workspace.running()) || fs::exists(workspace.abandoned()));
}

bool is_expired(const fs::path& path) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  return !error && written < fs::file_time_type::clock::now() - plan::unused_lifetime;
}

}  // namespace cuship::probe
