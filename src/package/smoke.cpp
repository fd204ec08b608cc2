#include "package/smoke.hpp"

#include <fmt/format.h>

#include <set>

#include "archive/extract.hpp"
#include "audit/acceptance.hpp"
#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "base/stopwatch.hpp"
#include "compiler/diagnosis.hpp"
#include "cuda/gpus.hpp"
#include "host/gpus.hpp"
#include "package/split.hpp"
#include "package/wheel_file.hpp"
#include "plan/commands.hpp"

namespace cuship::package {
namespace {

constexpr double smoke_time_limit = 600;

void move_into(const fs::path& from, const fs::path& to) {
  for (const auto& entry : fs::directory_iterator(from)) {
    const fs::path target = to / entry.path().filename();
    if (fs::is_directory(target) && entry.is_directory()) {
      move_into(entry.path(), target);
    } else {
      fs::rename(entry.path(), target);
    }
  }
}

/// Returns what went wrong, if anything did.
std::optional<std::string> run_smoke_step(const plan::Plan& plan, const plan::Step& step,
                                          const fs::path& place, Log& log) {
  Command command =
      plan::command_for(plan, plan::filled_in(step, plan::temporary_placeholder, to_text(place)));
  if (step.clean_env) command.timeout_seconds = smoke_time_limit;
  if (const auto own = find_program(to_text(command.folder / to_path(command.argv.at(0)))))
    command.argv[0] = to_text(*own);
  const std::string subject = "`" + native_line(without_secrets(step.argv)) + "` ";
  try {
    compiler::Diagnosis diagnosis;
    const Stopwatch watch;
    const int status = log.run(command, [&](std::string_view line) { diagnosis.read(line); });
    if (status == 0) return std::nullopt;
    if (step.clean_env && watch.seconds() >= smoke_time_limit)
      return subject + "was stopped after " + format_seconds(smoke_time_limit);
    return subject + fmt::format("exited with status {}:\n  {}", status, join(diagnosis.excerpt(), "\n  "));
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return subject + "did not start: " + error.findings().front().message;
  }
}

Findings try_archive(const plan::Plan& plan, const plan::Artifact& lead, const plan::Step& step,
                     const std::vector<PackedFile>& packed, Log& log) {
  const TempFolder place;
  const fs::path root = place.path() / "release";
  fs::create_directory(root);
  std::set<const plan::Artifact*> unpacked;
  for (const PackedFile& one : packed) {
    if (one.artifact->kind == plan::Artifact::Kind::extra || !unpacked.insert(one.artifact).second) continue;
    const TempFolder folder(place.path());
    archive::extract_archive(one.file.path, folder.path());
    move_into(folder.path(), root);
  }
  const auto problem = run_smoke_step(plan, step, place.path(), log);
  if (!problem) return {};
  return {{"smoke-failed", "the smoke command " + *problem,
           "it runs at the top of the unpacked archive, with a clean environment, for up to ten minutes; the "
           "files are in " +
               to_text(lead.stage),
           plan.variant.place("smoke")}};
}

Findings try_wheels(const plan::Plan& plan, const std::vector<plan::Step>& steps,
                    const std::vector<PackedFile>& packed, Log& log) {
  std::vector<fs::path> wheels;
  for (const PackedFile& one : packed) {
    if (one.artifact->kind == plan::Artifact::Kind::wheels) wheels.push_back(one.file.path);
  }
  std::set<fs::path> untried(wheels.begin(), wheels.end());
  for (const host::Python& python : plan.facts.pythons) {
    std::vector<fs::path> its_own;
    for (const PackedFile& one : packed) {
      if (has(one.pythons, &python)) its_own.push_back(one.file.path);
    }
    Strings chosen;
    for (const fs::path& wheel : wheels_for(its_own, python)) {
      chosen.push_back(to_text(wheel));
      untried.erase(wheel);
    }
    const TempFolder place;
    fs::create_directory(place.path() / "release");
    for (const plan::Step& step : steps) {
      if (step.python != python || chosen.empty()) continue;
      const auto problem =
          run_smoke_step(plan, step.clean_env ? step : plan::with_archives(step, chosen), place.path(), log);
      if (!problem) continue;
      return {
          {"smoke-failed",
           fmt::format("with {}, {}{}", python.title(), step.clean_env ? "the smoke command " : "", *problem),
           step.clean_env ? "it runs in an empty folder, in a new virtual environment with the wheel "
                            "installed, for up to ten minutes"
                          : "pip installs the wheel with its dependencies; PIP_FIND_LINKS or PIP_NO_DEPS "
                            "in `env` changes that",
           plan.variant.place("smoke")}};
    }
  }
  Findings findings;
  for (const fs::path& wheel : untried) {
    findings.push_back(
        {"smoke-failed",
         "the smoke command did not run for " + to_text(wheel.filename()) + ", which is for another Python",
         "list its version under `python`, or accept this finding", plan.variant.place("smoke"),
         to_text(wheel.filename())});
  }
  return audit::apply_acceptances(findings, plan.variant.accept);
}

Findings try_release(const plan::Plan& plan, const plan::Artifact& lead, std::vector<PackedFile> packed,
                     bool hides_gpus, Log& log) {
  std::erase_if(packed, [&](const PackedFile& one) {
    return !one.artifact->is_shared() && one.artifact->part != lead.part;
  });
  std::vector<plan::Step> steps = lead.hooks_named("smoke");
  for (plan::Step& step : steps) {
    if (hides_gpus && step.clean_env) step.env["CUDA_VISIBLE_DEVICES"] = "-1";
  }
  return plan.variant.releases_wheels() ? try_wheels(plan, steps, packed, log)
                                        : try_archive(plan, lead, steps.at(0), packed, log);
}

std::vector<int> gpus_of_this_machine() {
  std::vector<int> gpus;
  try {
    for (const host::Gpu& gpu : host::probe_gpus().gpus)
      gpus.push_back(cuda::parse_capability(gpu.capability).value_or(0));
  } catch (const Error& error) {  // Most build machines have none.
    if (error.failure() != Failure::system) throw;
  }
  return gpus;
}

/// A part cannot run on a GPU of another generation, so it is tried as if the machine had none. If the whole
/// fails that way too, the command needs a GPU, and says nothing of the part.
Findings try_parts(const plan::Plan& plan, const std::vector<PackedFile>& packed, Log& log) {
  const std::vector<const plan::Artifact*> leads = plan.part_leads();
  const std::vector<int> gpus = leads.empty() ? std::vector<int>{} : gpus_of_this_machine();
  std::optional<bool> needs_gpu;
  Strings untried;
  for (const plan::Artifact* lead : leads) {
    const bool hides_gpus = !std::ranges::all_of(gpus, [&](int gpu) { return has(lead->part.gpus, gpu); });
    if (hides_gpus && !needs_gpu)
      needs_gpu = has_errors(try_release(plan, plan.artifacts.front(), packed, true, log));
    if (hides_gpus && *needs_gpu) {
      untried.push_back(lead->part.name);
    } else if (Findings errors = errors_in(try_release(plan, *lead, packed, hides_gpus, log));
               !errors.empty()) {
      return in_part(lead->part, std::move(errors));
    }
  }
  if (untried.empty()) return {};
  return {{Rule("smoke-failed", Severity::note),
           "the smoke command needs a GPU, and this machine's is not one of theirs, so it did not run for "
           "these parts: " +
               join(untried, ", ")}};
}

}  // namespace

Findings run_smoke_test(const plan::Plan& plan, const std::vector<PackedFile>& packed, Log& log) {
  const config::Variant& variant = plan.variant;
  if (variant.cpu != plan.facts.cpu) {
    return audit::apply_acceptances(
        {{"smoke-failed", "the smoke command did not run: the release is for another CPU",
          "build it on that CPU, take `smoke` from this variant, or accept this finding",
          variant.place("smoke")}},
        variant.accept);
  }
  Findings findings = try_release(plan, plan.artifacts.front(), packed, false, log);
  if (!has_errors(findings)) append(findings, try_parts(plan, packed, log));
  return findings;
}

}  // namespace cuship::package
