#include "release/history.hpp"

#include "base/error.hpp"

namespace cuship::release {
namespace {

fs::path measurements_file(const fs::path& cache_folder, const std::string& project,
                           const std::string& variant) {
  return cache_folder / "measurements" / to_path(project + "-" + variant + ".json");
}

plan::Measurements read_measurements(const fs::path& file) {
  try {
    return plan::parse_measurements(read_file(file), to_text(file));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

plan::Measurements load_measurements(const fs::path& cache_folder, const std::string& project,
                                     const std::string& variant) {
  return read_measurements(measurements_file(cache_folder, project, variant));
}

void save_measurements(const plan::Plan& plan, const plan::Measurements& measurements) {
  write_file(measurements_file(plan.facts.cache_folder, plan.project.name, plan.variant.name),
             plan::to_json_text(measurements));
}

std::uint64_t recent_footprints(const fs::path& cache_folder) {
  std::uint64_t bytes = 0;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(cache_folder / "measurements", ignored)) {
    if (!is_expired(entry.path())) bytes += read_measurements(entry.path()).cache_bytes;
  }
  return bytes;
}

bool is_expired(const fs::path& path) {
  std::error_code error;
  const auto written = fs::last_write_time(path, error);
  return !error && written < fs::file_time_type::clock::now() - std::chrono::hours(7 * 24);
}

}  // namespace cuship::release
