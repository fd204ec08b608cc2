#include "manifest/diff.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"
#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::cli {
namespace {

using manifest::Diff;
using manifest::GpuSupport;

constexpr std::size_t most_diff_files = 20;

manifest::DiffOptions diff_options(const Arguments& arguments) {
  manifest::DiffOptions options;
  options.gpus = cuda::resolve_gpus(arguments.list("--gpus"));
  if (const auto driver = arguments.version("--driver", 300, 9999, 1, "a version such as 580")) {
    options.driver = driver->part(0);
  }
  options.glibc = arguments.version("--glibc", 2, 9, 1, "a version such as 2.28");
  return options;
}

std::optional<AmountChange> archive_change(const Diff& diff) {
  if (!diff.before.archive_bytes || !diff.after.archive_bytes) return std::nullopt;
  return AmountChange{"archive", static_cast<double>(*diff.before.archive_bytes),
                      static_cast<double>(*diff.after.archive_bytes)};
}

AmountChange all_files_change(const Diff& diff) {
  const auto total = [](const manifest::Snapshot& side) {
    double sum = 0;
    for (const auto& [name, bytes] : side.files) sum += bytes;
    return sum;
  };
  return {"all files", total(diff.before), total(diff.after)};
}

std::optional<Version> driver_as_version(int driver) {
  return driver > 0 ? std::optional(Version{{driver}}) : std::nullopt;
}

// Text

std::string support_text(const GpuSupport& support) {
  if (!support.runs()) return support.status == audit::Status::unknown ? "unknown" : "cannot run";
  const std::string driver =
      support.min_driver > 0 ? ", driver " + cuda::driver_text(support.min_driver) : "";
  return fmt::format("{} {}{}", to_string(support.status), support.image, driver);
}

std::string gpu_changes_text(const Diff& diff) {
  if (diff.gpus.empty()) return "No GPU's support changed.\n";
  std::vector<Strings> rows{{"GPU", "Change", "Old", "New"}};
  for (const manifest::GpuChange& change : diff.gpus) {
    rows.push_back({cuda::describe_gpu(change.gpu), std::string(to_string(change.kind)),
                    support_text(change.before), support_text(change.after)});
  }
  return columns(rows);
}

std::string floor_changes_text(const Diff& diff) {
  std::vector<Strings> rows{{"Floor", "Old", "New"}};
  const auto add = [&](const char* name, const std::optional<Version>& before,
                       const std::optional<Version>& after) {
    if (before || after)
      rows.push_back({name, before ? to_string(*before) : "-", after ? to_string(*after) : "-"});
  };
  add("driver", driver_as_version(diff.driver_before), driver_as_version(diff.driver_after));
  add("glibc", diff.before.glibc, diff.after.glibc);
  add("GLIBCXX", diff.before.libstdcxx, diff.after.libstdcxx);
  return rows.size() > 1 ? "\n" + columns(rows) : "";
}

std::string bytes_as_text(double bytes) {
  return format_size(static_cast<std::uint64_t>(std::clamp(bytes, 0.0, 1e18)));
}

std::string amount_changes_text(const std::string& heading, const std::vector<AmountChange>& changes,
                                std::string (*show)(double)) {
  if (changes.empty()) return "";
  std::vector<Strings> rows{{heading, "Old", "New", "Change"}};
  for (const AmountChange& change : changes) {
    const double growth = change.growth();
    std::string delta = growth == 0 ? "same" : (growth > 0 ? "+" : "-") + show(std::abs(growth));
    if (change.other_content) delta = "other content";
    if (growth != 0 && change.after && change.before.value_or(0) > 0) {
      delta += fmt::format(" ({:+.1f}%)", 100 * growth / change.before.value_or(1));
    }
    rows.push_back({printable(change.name), change.before ? show(*change.before) : "-",
                    change.after ? show(*change.after) : "-", delta});
  }
  return "\n" + columns(rows);
}

std::string diff_text(const Diff& diff) {
  std::vector<AmountChange> sizes{all_files_change(diff)};
  if (const auto archive = archive_change(diff)) sizes.insert(sizes.begin(), *archive);
  const std::size_t shown = std::min(diff.files.size(), most_diff_files);
  sizes.insert(sizes.end(), diff.files.begin(), diff.files.begin() + static_cast<std::ptrdiff_t>(shown));
  const std::size_t hidden = diff.files.size() - shown;
  return gpu_changes_text(diff) + floor_changes_text(diff) +
         amount_changes_text("Size", sizes, bytes_as_text) +
         (hidden > 0 ? fmt::format("and {}, which --json lists\n", count_of(hidden, "smaller change")) : "") +
         amount_changes_text("Device code", diff.images, bytes_as_text) +
         amount_changes_text("Phase", diff.phases, format_seconds);
}

// JSON

Json driver_or_null(int driver) { return driver > 0 ? Json(driver) : Json(nullptr); }

Json support_json(const GpuSupport& support) {
  return {{"status", to_string(support.status)},
          {"image", support.runs() ? Json(support.image) : Json(nullptr)},
          {"cuda_arch", support.runs() ? Json(support.cuda_arch) : Json(nullptr)},
          {"min_driver", driver_or_null(support.min_driver)}};
}

Json versions_change_json(const std::optional<Version>& before, const std::optional<Version>& after) {
  return {{"old", before ? Json(to_string(*before)) : Json(nullptr)},
          {"new", after ? Json(to_string(*after)) : Json(nullptr)}};
}

Json amount_changes_json(const std::vector<AmountChange>& changes, bool whole_numbers) {
  const auto number = [&](const std::optional<double>& amount) {
    return amount && whole_numbers ? Json(std::llround(*amount)) : or_null(amount);
  };
  Json rows = Json::array();
  for (const AmountChange& change : changes)
    rows.push_back({{"name", change.name}, {"old", number(change.before)}, {"new", number(change.after)}});
  return rows;
}

Json diff_json(const Diff& diff) {
  Json gpus = Json::array();
  for (const manifest::GpuChange& change : diff.gpus) {
    gpus.push_back({{"cc", cuda::capability_text(change.gpu)},
                    {"change", to_string(change.kind)},
                    {"old", support_json(change.before)},
                    {"new", support_json(change.after)}});
  }
  return {
      {"schema", 1},
      {"old", diff.before.name},
      {"new", diff.after.name},
      {"gpus", gpus},
      {"driver", {{"old", driver_or_null(diff.driver_before)}, {"new", driver_or_null(diff.driver_after)}}},
      {"glibc", versions_change_json(diff.before.glibc, diff.after.glibc)},
      {"glibcxx", versions_change_json(diff.before.libstdcxx, diff.after.libstdcxx)},
      {"archive_bytes",
       {{"old", or_null(diff.before.archive_bytes)}, {"new", or_null(diff.after.archive_bytes)}}},
      {"files", amount_changes_json(diff.files, true)},
      {"images", amount_changes_json(diff.images, true)},
      {"phases", amount_changes_json(diff.phases, false)},
      {"findings", findings_json(diff.findings)}};
}

int run_diff(const Arguments& arguments) {
  const Strings paths = {arguments.value("OLD").value_or(""), arguments.value("NEW").value_or("")};
  recover_releases(paths);
  const Diff diff = manifest::diff_releases(to_path(paths[0]), to_path(paths[1]), diff_options(arguments));
  print(arguments.flag("--json") ? dump(diff_json(diff)) : diff_text(diff));
  say(diff.findings);
  return has_errors(diff.findings) ? 1 : 0;
}

}  // namespace

Subcommand diff_command() {
  return {.name = "diff",
          .summary = "Compare two releases, and fail if a GPU is lost or a floor rises",
          .options = {{.names = "OLD",
                       .value = "PATH",
                       .help = "A manifest, an archive, a folder or a binary",
                       .required = true},
                      {.names = "NEW",
                       .value = "PATH",
                       .help = "The same for the new release; the two kinds may differ",
                       .required = true},
                      {"--gpus", "LIST", "Compare only these capabilities or products", true},
                      {"--driver", "N", "Let the driver floor rise as far as this"},
                      {"--glibc", "VERSION",
                       "Let the glibc and libstdc++ floors rise as far as systems with this glibc"},
                      json_option()},
          .examples = {"cuship diff demo-1.0-linux.manifest.json dist/demo-1.1-linux.manifest.json",
                       "cuship diff old.zip new.zip --gpus T4,A100,H100 --driver 580",
                       "cuship diff old/libdemo.so build/libdemo.so --json"},
          .run = run_diff};
}

}  // namespace cuship::cli
