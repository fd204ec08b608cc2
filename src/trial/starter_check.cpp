#include "trial/starter_check.hpp"

#include <fmt/format.h>

#include "cuda/driver.hpp"
#include "cuda/gpus.hpp"
#include "host/checkup.hpp"
#include "init/choice_search.hpp"
#include "readiness/readiness.hpp"
#include "trial/trial_configure.hpp"

namespace cuship::trial {
namespace {

Finding not_checked(const std::string& why, const std::string& fix, const fs::path& file) {
  return {Rule("unsettled", Severity::note),
          "the matrix comes from reading the build files alone, since " + why,
          fix,
          {to_text(file)}};
}

/// The variant that configures a wheel's CMake files without pip, with what scikit-build would define.
config::Variant without_pip(config::Variant variant, const std::string& name) {
  variant.pythons.clear();
  variant.torches.clear();
  variant.formats = {"zip"};
  variant.cmake.insert({{"SKBUILD", "2"}, {"SKBUILD_PROJECT_NAME", name}, {"SKBUILD_PROJECT_VERSION", "0"}});
  return variant;
}

/// The options that a trial differs by.
std::string trial_text(const init::Choices& choices) {
  Strings parts;
  for (const auto& [name, value] : choices.cuda_switch) parts.push_back(fmt::format("{}={}", name, value));
  for (const std::string& name : choices.turned_off) parts.push_back(name + "=OFF");
  if (!choices.list.variable.empty())
    parts.push_back(choices.list.variable + " as in " + cuda::example_of(choices.list.spelling));
  if (choices.list.force) parts.emplace_back("force-archs");
  return parts.empty() ? "as it is" : "with " + join(parts, ", ");
}

class StarterCheck {
 public:
  StarterCheck(const init::ProjectTraits& guess, const init::StarterOptions& options, const fs::path& file)
      : options_(options), file_(file), prober_(draft(guess).project) {}

  Findings configure(init::ProjectTraits& traits, const std::function<void(std::string_view)>& say) {
    if (!traits.uses_cmake)
      return {
          not_checked("only CMake can be configured ahead", "`cuship build` shows whether it holds", file_)};
    try {
      plan_for(traits);
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      return {not_checked(error.findings().front().message, error.findings().front().fix, file_)};
    }
    say("Running the project's configure step in a scratch folder; --no-configure leaves this out");
    const init::BestChoices found = init::find_best_choices(traits, [&](const init::ProjectTraits& tried) {
      say("  " + trial_text(tried.choices));
      return try_configure(plan_for(tried));
    });
    if (found.problem && found.problem->rule == "configure-failed" && traits.system == "pip") {
      return {not_checked("its CMake files do not configure without what pip installs for them",
                          "`cuship build` shows whether it holds", file_)};
    }
    traits = found.traits;
    return found.problem ? Findings{would_stop(*found.problem)} : Findings{};
  }

  Findings check_libraries(const init::ProjectTraits& traits) const {
    const config::Variant variant = draft(traits).variants.at(0);
    const host::Toolkit* toolkit = prober_.toolkit_for(variant);
    Findings findings =
        toolkit != nullptr ? host::check_toolkit(*toolkit, variant.cuda_libraries) : Findings{};
    for (Finding& finding : findings) finding.set_severity(Severity::warning);
    return findings;
  }

 private:
  config::Matrix draft(const init::ProjectTraits& traits) const {
    return config::parse_matrix(file_, init::starter_matrix(traits, options_));
  }

  plan::Plan plan_for(const init::ProjectTraits& traits) {
    config::Variant variant = draft(traits).variants.at(0);
    variant.cache = false;
    return readiness::plan_to_build(
        prober_, traits.system == "pip" ? without_pip(variant, traits.name) : variant,
        {.work_parent = resolved(scratch_.path()), .for_audit = true, .is_scratch = true});
  }

  Finding would_stop(const Finding& problem) const {
    const bool is_error_of_cmake = problem.rule == "configure-failed";
    return {
        "unsettled", "a build from this matrix would stop, because " + problem.message,
        problem.fix +
            (is_error_of_cmake ? "install what it asks for, or give its options under `cmake`" : ""),
        is_error_of_cmake && !problem.location.file.empty() ? problem.location : Location{to_text(file_)}};
  }

  const init::StarterOptions& options_;
  const fs::path& file_;
  probe::Prober prober_;
  const TempFolder scratch_;
};

}  // namespace

Findings check_dropped_archs(const init::ProjectTraits& traits, const init::StarterOptions& options,
                             const fs::path& file) {
  if (!traits.choices.list.force) return {};
  const config::Variant variant =
      config::parse_matrix(file, init::starter_matrix(traits, options)).variants.at(0);
  const std::vector<cuda::Target> images = cuda::targets_of(plan::pin_variant(variant).archs);
  Strings dropped;
  for (const int gpu : traits.own_archs) {
    const auto chosen = cuda::choose_image(images, gpu);
    if (images.empty() || (chosen && images[*chosen].kind == cuda::ImageKind::cubin)) continue;
    dropped.push_back(fmt::format("sm_{} for {}", gpu, cuda::describe_gpu(gpu)));
  }
  if (dropped.empty()) return {};
  return {{"archs-dropped",
           "`force-archs` replaces the project's own list, and the profile has no native code in place of "
           "its\n  " +
               join(dropped, "\n  "),
           "if you ship for these, give the whole list under `archs` and the promise under `gpus`, in place "
           "of `profile`",
           {to_text(file)}}};
}

Findings check_starter(init::ProjectTraits& traits, const init::StarterOptions& options, const fs::path& file,
                       const std::function<void(std::string_view)>& say) {
  StarterCheck check(traits, options, file);
  Findings findings = check.configure(traits, say);
  append(findings, check.check_libraries(traits));
  return findings;
}

}  // namespace cuship::trial
