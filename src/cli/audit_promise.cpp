#include "cli/audit_promise.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "checks/audit_request.hpp"
#include "cli/audit_options.hpp"

namespace cuship::cli {
namespace {

config::Profile::Pin nearest_pin(const config::Profile& profile, const std::optional<Version>& toolkit) {
  if (!toolkit) {
    throw Error(Failure::input,
                "a profile's promise depends on the toolkit, and these files do not show theirs",
                "add --cuda VERSION");
  }
  const config::Profile::Pin* nearest = nullptr;
  for (const auto& [version, pin] : profile.pins) {
    if (version.part(0) == toolkit->part(0) && (nearest == nullptr || version <= *toolkit)) nearest = &pin;
  }
  if (nearest != nullptr) return *nearest;
  throw Error(Failure::input,
              fmt::format("the profile {} has no promise for CUDA {}", profile.name, to_string(*toolkit)),
              "name the GPUs with --gpus");
}

}  // namespace

std::optional<config::Variant> read_variant_option(const Arguments& arguments) {
  const Strings names = listed_values(arguments, "--variant");
  if (names.empty()) return std::nullopt;
  const config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  const std::vector<config::Variant> variants = config::select_variants(matrix, names);
  if (variants.size() != 1)
    throw Error(Failure::input, "files are held to the promise of one variant",
                "name just one with --variant");
  return variants.front();
}

void take_promise_of(const config::Variant& variant, const std::optional<Version>& built_with,
                     audit::Request& request, audit::LoaderOptions& load) {
  plan::Pins pins;
  if (variant.cuda)
    pins.cuda = variant.cuda->parts.size() > 1 ? std::optional(variant.cuda->release()) : std::nullopt;
  pins.gpus = variant.gpus;
  if (pins.gpus.empty() && variant.profile)
    pins.gpus = nearest_pin(*variant.profile, pins.cuda ? pins.cuda : built_with).gpus;
  pins.gpus = variant.with_split_gpus(pins.gpus);
  request = checks::request_for(variant, pins);
  load.external = variant.external;
  load.glibc = variant.glibc;
  load.os = variant.os;
  load.cpu = variant.cpu;
}

config::Profile::Pin read_profile_pin(const Arguments& arguments, const std::optional<Version>& toolkit) {
  return nearest_pin(
      config::find_profile(arguments.value("--profile").value(), to_path(matrix_path(arguments))), toolkit);
}

}  // namespace cuship::cli
