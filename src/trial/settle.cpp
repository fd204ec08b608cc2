#include "trial/settle.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "cuda/driver.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"
#include "host/checkup.hpp"
#include "init/build_files.hpp"
#include "init/fix_by_hand.hpp"
#include "init/learned_settings.hpp"
#include "init/setting_search.hpp"
#include "init/starter.hpp"
#include "readiness/readiness.hpp"
#include "trial/dry_run.hpp"
#include "trial/release_preset.hpp"
#include "trial/trial_configure.hpp"

namespace cuship::trial {
namespace {

using init::Settings;

/// The variant that configures a wheel's CMake files without pip, with what scikit-build would define.
config::Variant without_pip(config::Variant variant, const std::string& name) {
  variant.pythons.clear();
  variant.torches.clear();
  variant.formats = {"zip"};
  variant.cmake.insert({{"SKBUILD", "2"}, {"SKBUILD_PROJECT_NAME", name}, {"SKBUILD_PROJECT_VERSION", "0"}});
  return variant;
}

Strings texts_of(const Settings& settings) {
  Strings texts;
  for (const init::Setting& setting : settings) texts.push_back(to_string(setting));
  return texts;
}

Finding untried(const config::Variant& variant, const std::string& why, const std::string& fix) {
  return {Rule("unsettled", Severity::note), variant.name + " was not tried, since " + why, fix,
          variant.place("name")};
}

/// The trials of one variant.
class VariantTrials {
 public:
  VariantTrials(probe::Prober& prober, const init::Draft& draft, const config::Variant& variant,
                const init::ProjectTraits& traits, const TrialLog& say)
      : prober_(prober), draft_(draft), variant_(variant), traits_(traits), say_(say) {}

  /// Nothing if the variant cannot be tried; `outcome` then says why. `preset` is kept unless it is in the
  /// way.
  std::optional<Settings> settle(const Settings& preset, Settled& outcome) {
    Findings& findings = outcome.findings;
    if (const auto obstacle = why_not_tried()) {
      findings.push_back(*obstacle);
      return std::nullopt;
    }
    say_("Configuring " + variant_.name + " in a scratch folder; --no-configure leaves this out");
    const init::Trials trials{std::bind_front(&VariantTrials::try_out, this),
                              [&](const Settings& settings, const init::Trial& trial) {
                                return init::remedies(traits_, draft_.variant_with(variant_, settings),
                                                      trial);
                              }};
    init::Attempt best = init::find_settings(preset, trials);
    if (!preset.empty() && best.trial.result != init::Trial::Result::settled) {
      if (init::Attempt plain = init::find_settings({}, trials); plain.rank() > best.rank())
        best = std::move(plain);
    }
    if (best.trial.result == init::Trial::Result::configure_fails && !variant_.pythons.empty()) {
      findings.push_back(not_tried("its CMake files do not configure without what pip installs for them"));
      return std::nullopt;
    }
    outcome.found_no_cuda = best.trial.result == init::Trial::Result::no_cuda;
    const config::Variant settled = draft_.variant_with(variant_, best.settings);
    if (best.trial.result != init::Trial::Result::settled)
      findings.push_back(would_stop(settled, best.trial));
    if (best.trial.result >= init::Trial::Result::other_list)
      std::ranges::move(init::learned_settings(prober_.project().name, settled, best.trial),
                        std::back_inserter(best.settings));
    return best.settings;
  }

 private:
  Finding not_tried(const std::string& why,
                    const std::string& fix = "`cuship build` shows whether it holds") const {
    Finding finding = untried(variant_, why, fix);
    finding.location = {to_text(draft_.matrix().file)};  // The lines of a first matrix are not final yet.
    return finding;
  }

  std::optional<Finding> why_not_tried() {
    if (!variant_.pythons.empty() &&
        (!variant_.commands.empty() || !init::builds_wheel_with_cmake(prober_.project().source)))
      return not_tried("pip has no step that only configures");
    if (!variant_.commands.empty() && !can_dry_run(variant_.commands))
      return not_tried("only Meson, autotools and make can tell what a command would do");
    try {
      plan_for({});
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      return not_tried(error.findings().front().message, error.findings().front().fix);
    }
    return std::nullopt;
  }

  plan::Plan plan_for(const Settings& settings) {
    config::Variant variant = draft_.variant_with(variant_, settings);
    variant.cache = false;
    variant.before_pack.clear();
    variant.after_pack.clear();
    return readiness::plan_to_build(
        prober_, variant.pythons.empty() ? variant : without_pip(variant, prober_.project().name),
        {.work_parent = resolved(scratch_.path()), .for_audit = true, .is_scratch = true});
  }

  init::Trial try_out(const Settings& settings) {
    init::Trial trial;
    try {
      trial = try_configure(plan_for(settings));
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      trial.problem = error.findings().front();  // A preset may name a compiler that is not here.
    }
    for (const host::Toolkit& toolkit : prober_.machine().toolkits.toolkits)
      trial.toolkits.push_back(toolkit.version.release());
    std::ranges::sort(trial.toolkits, std::greater{});
    say_(fmt::format("  {}: {}", settings.empty() ? "as it is" : "with " + join(texts_of(settings), ", "),
                     init::ending_of(trial)));
    return trial;
  }

  Finding would_stop(const config::Variant& settled, const init::Trial& trial) const {
    const Finding& problem = trial.problem;
    const bool has_place = problem.rule != "pin-changed" && !problem.location.file.empty();
    return {"unsettled", fmt::format("a build of {} would stop, because {}", variant_.name, problem.message),
            init::fix_by_hand(settled, trial),
            has_place ? problem.location : Location{to_text(draft_.matrix().file)}};
  }

  probe::Prober& prober_;
  const init::Draft& draft_;
  const config::Variant& variant_;
  const init::ProjectTraits& traits_;
  const TrialLog& say_;
  const TempFolder scratch_;
};

/// Names each GPU that has native code by the project's own build files, and would have none by the matrix.
Findings check_dropped_archs(const init::ProjectTraits& traits, const config::Variant& variant,
                             const fs::path& file) {
  const std::vector<cuda::Target> images = cuda::targets_of(plan::pin_variant(variant).archs);
  Strings dropped;
  const cuda::ToolkitFacts* toolkit = variant.cuda ? cuda::find_toolkit_facts(*variant.cuda) : nullptr;
  for (const int gpu : traits.own_archs) {
    if (toolkit != nullptr && !has(toolkit->targets, gpu, &cuda::Arch::number))
      continue;  // No list could have it.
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

/// What the user should look at in a variant that has been given `settings`.
Findings review(const probe::Prober& prober, const init::Draft& draft, const config::Variant& variant,
                const Settings& settings, const init::ProjectTraits& traits) {
  const config::Variant settled = draft.variant_with(variant, settings);
  const fs::path& file = draft.matrix().file;
  const host::Toolkit* toolkit = prober.toolkit_for(settled);
  Findings findings = toolkit != nullptr ? host::check_toolkit(*toolkit, settled.cuda_libraries) : Findings{};
  for (Finding& finding : findings) finding.set_severity(Severity::warning);
  if (has(settings, "force-archs", &init::Setting::key))
    append(findings, check_dropped_archs(traits, settled, file));
  if (has(settings, "stage", &init::Setting::key) ||
      (!traits.commands.empty() && contains(traits.stage, "built"))) {
    findings.push_back({"nothing-installed",
                        "the project installs no target, so its release is taken to be what it builds",
                        "check `stage` in the matrix, and narrow it if the build also makes tests",
                        {to_text(file)}});
  }
  return findings;
}

}  // namespace

Settled settle_starter(init::Draft& draft, const init::ProjectTraits& traits, const TrialLog& say) {
  const config::Variant& variant = draft.matrix().variants.at(0);
  probe::Prober prober(draft.matrix().project);
  const Presets presets = traits.system == "cmake" ? find_presets(traits.folder) : Presets{};
  Settings preset;
  if (!presets.release.empty())
    preset = {{"preset", "", config::yaml_scalar(presets.release),
               "a guess by its name: the project releases with this"}};
  Settled settled;
  Findings& findings = settled.findings;
  std::optional<Settings> settings;
  if (say) settings = VariantTrials(prober, draft, variant, traits, say).settle(preset, settled);
  if (!settings) {
    settings = preset;
    std::ranges::move(init::guessed_settings(traits), std::back_inserter(*settings));
  } else {
    // No trial shows what setup.py does.
    std::ranges::copy_if(init::guessed_settings(traits), std::back_inserter(*settings),
                         [](const init::Setting& guess) { return guess.key == "env"; });
  }
  if (!presets.names.empty() && !has(*settings, "preset", &init::Setting::key)) {
    findings.push_back({"other-build-system",
                        "the matrix uses none of the project's presets: " + first_few(presets.names, 5),
                        "if you release with one, add `preset: NAME`, and run `cuship init` again",
                        {to_text(draft.matrix().file)}});
  }
  append(findings, review(prober, draft, variant, *settings, traits));
  draft.add(variant, *settings);
  return settled;
}

Settled settle_matrix(init::Draft& draft, const TrialLog& say) {
  const config::Matrix& matrix = draft.matrix();
  probe::Prober prober(matrix.project);
  Settled settled;
  std::set<std::size_t> tried;
  std::map<std::size_t, Finding> elsewhere;
  for (const config::Variant& variant : matrix.variants) {
    if (const auto why = readiness::why_not_here(prober, variant)) {
      elsewhere.emplace(
          draft.item_of(variant),
          untried(variant, why->reason, why->needs_toolkit ? "`cuship toolkit install` gets it" : ""));
      continue;
    }
    if (!tried.insert(draft.item_of(variant)).second) continue;
    const init::ProjectTraits traits = init::read_leads(prober.project().source, variant.commands);
    const auto settings = VariantTrials(prober, draft, variant, traits, say).settle({}, settled);
    if (!settings) continue;
    append(settled.findings, review(prober, draft, variant, *settings, traits));
    for (const std::string& text : texts_of(*settings)) settled.added.push_back(variant.name + ": " + text);
    draft.add(variant, *settings);
  }
  for (const auto& [item, finding] : elsewhere) {
    if (!tried.contains(item)) settled.findings.push_back(finding);
  }
  return settled;
}

}  // namespace cuship::trial
