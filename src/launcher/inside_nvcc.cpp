#include "launcher/inside_nvcc.hpp"

#include <fmt/format.h>

#include "base/sha256.hpp"
#include "launcher/program_links.hpp"
#include "launcher/watcher/watch_log.hpp"

namespace cuship::launcher {
namespace {

constexpr const char* real_path_variable = "CUSHIP_DEVICE_TOOLS";

constexpr const char* real_folder_variable = "CUSHIP_NVCC_FOLDER";

fs::path folder_with_profile(const fs::path& nvcc) {
  return (fs::exists(nvcc.parent_path() / "nvcc.profile") ? nvcc : resolved(nvcc)).parent_path();
}

/// The text of our nvcc.profile. It is the toolkit's own with the toolkit's real folder filled in, followed
/// by settings that put the stand-ins first. In a profile, += puts its text in front. CUDA 12.4 has no
/// CICC_PATH, and looks for cicc on PATH. The text holds no path, since nvcc.exe would not read it as UTF-8.
std::string profile_with_stand_ins(const fs::path& bin) {
  return fmt::format(
      "_OURS_ = $(_HERE_)/stand-ins\n_HERE_ = $({0})\n_THERE_ = $({0})\n{1}\n"
      "{2} = $(CICC_PATH){3}$(PATH)\nCICC_PATH = $(_OURS_)\nPATH += $(_OURS_){3}\n",
      real_folder_variable, read_file(bin / "nvcc.profile"), real_path_variable, path_list_separator());
}

}  // namespace

std::optional<fs::path> nvcc_with_stand_ins(const LauncherSettings& settings, const fs::path& nvcc) {
  const fs::path bin = folder_with_profile(nvcc);
  if (!fs::exists(bin / "nvcc.profile") ||
      contains(to_text(settings.workspace), std::string(1, path_list_separator())))
    return std::nullopt;
  const fs::path root = settings.inside_nvcc() / sha256(to_text(nvcc)).substr(0, 8);
  fs::path link = program_in(root / "bin", "nvcc");
  const fs::path profile = root / "bin" / "nvcc.profile";
  if (fs::exists(profile)) return link;
  const FileLock lock(root / "lock");
  if (fs::exists(profile)) return link;
  link_program(nvcc, link);
  for (const std::string_view tool : device_tools)
    link_program(settings.cuship, program_in(root / "bin/stand-ins", tool));
  // nvcc looks for these two from its own path, whatever the profile says.
  for (const auto& [real, ours] :
       {std::pair{bin / "../targets", root / "targets"}, {bin / "crt", root / "bin/crt"}}) {
    if (fs::exists(real) && !link_folder(real, ours) && !fs::exists(ours)) fs::copy(real, ours);
  }
  write_file(profile, profile_with_stand_ins(bin));
  return link;
}

fs::path real_device_tool(const std::string& name) {
  const auto program = find_program(name, get_env(real_path_variable).value_or(""));
  if (!program) throw Error(Failure::system, "the toolkit has no " + name, "install the toolkit again");
  return *program;
}

Environment start_device_job(const DeviceJob& job, const fs::path& nvcc) {
  write_launcher_settings(job.folder / "settings", job.settings);
  write_file(job.folder / "job", to_bytes(job));
  return {{device_job_variable, to_text(job.folder)},
          {real_folder_variable, to_text(folder_with_profile(nvcc))}};
}

std::optional<DeviceJob> current_device_job() {
  const auto name = get_env(device_job_variable);
  if (!name) return std::nullopt;
  const fs::path folder = to_path(*name);
  auto job = from_bytes<DeviceJob>(read_file(folder / "job"));
  job.settings = read_launcher_settings(folder / "settings");
  job.folder = folder;
  return job;
}

void write_device_report(const DeviceJob& job, const DeviceReport& report) {
  write_file(job.folder / (random_token() + ".report"), to_bytes(report));
}

DeviceReport read_device_reports(const DeviceJob& job) {
  DeviceReport sum;
  for (const auto& entry : fs::directory_iterator(job.folder)) {
    if (entry.path().extension() != ".report") continue;
    auto report = from_bytes<DeviceReport>(read_file(entry.path()));
    sum.texts.merge(report.texts);
    std::ranges::move(report.code.reused, std::back_inserter(sum.code.reused));
    std::ranges::move(report.code.compiled, std::back_inserter(sum.code.compiled));
    if (report.code.no_fingerprint_reason) sum.code.no_fingerprint_reason = report.code.no_fingerprint_reason;
    if (!report.code.largest_includes.empty()) sum.code.largest_includes = report.code.largest_includes;
    std::ranges::move(report.entries, std::back_inserter(sum.entries));
    std::ranges::move(report.code.awaited, std::back_inserter(sum.code.awaited));
    std::ranges::move(report.steps, std::back_inserter(sum.steps));
    sum.tool_failed = sum.tool_failed || report.tool_failed;
    sum.files.merge(report.files);
    sum.ran_a_tool = sum.ran_a_tool || report.ran_a_tool;
    sum.met_host_compiler = sum.met_host_compiler || report.met_host_compiler;
    std::ranges::move(report.host_lookups, std::back_inserter(sum.host_lookups));
    if (report.unwatched_option) sum.unwatched_option = report.unwatched_option;
    if (!report.module_mark.empty()) sum.module_mark = report.module_mark;
    sum.names_module = sum.names_module || report.names_module;
  }
  return sum;
}

}  // namespace cuship::launcher
