#include "cli/build_view.hpp"

#include <fmt/core.h>

#include <memory>

#include "audit/render.hpp"
#include "cli/console.hpp"
#include "plan/spelling.hpp"
#include "release/secrets.hpp"

namespace cuship::cli {
namespace {

std::string decision_on(const plan::Plan& plan, const std::string& topic) {
  if (topic == "toolkit" && plan.pins.cuda) return "CUDA " + to_string(*plan.pins.cuda);
  if (topic == "archs") return join(to_strings(plan.pins.archs), ";");
  if (topic == "compression") return plan.pins.compress_mode.value_or("");
  return topic == "jobs" ? std::to_string(plan.parallelism.jobs) : "";
}

std::string hit_rate(const char* language, const release::CacheCounts& counts) {
  const int all = counts.hits + counts.misses + counts.uncached;
  return all == 0
             ? ""
             : fmt::format("{} {} of {} hits ({}%), ", language, counts.hits, all, counts.hits * 100 / all);
}

}  // namespace

std::string plan_text(const plan::Plan& plan) {
  std::vector<Strings> rows;
  for (const plan::Reason& reason : plan.reasons) {
    const std::string decision = decision_on(plan, reason.topic);
    if (decision.size() > 20) {
      rows.push_back({reason.topic, decision});
      rows.push_back({"", reason.text});
    } else {
      rows.push_back({reason.topic, decision.empty() ? reason.text : decision + ": " + reason.text});
    }
  }
  if (!plan.pins.gpus.empty()) rows.push_back({"promise", join(plan.pins.gpus, ", ")});
  rows.push_back({"writes", plan.stem + "." + join(plan.variant.formats, ", .")});
  for (const plan::Step& step : plan.steps) {
    Strings words;
    for (const std::string& word : step.argv) words.push_back(release::without_secret(word));
    rows.push_back({step.name, "$ " + plan::line_for(plan.variant.os, words)});
  }
  if (!plan.variant.smoke.empty())
    rows.push_back({"smoke", "$ " + plan::line_for(plan.variant.os, plan.variant.smoke)});
  return plan.variant.name + "\n" + columns(rows, "  ");
}

release::Observer console_observer(const std::string& variant, bool verbose) {
  const auto tell = [variant](std::string_view text) { say(variant + ": " + std::string(text)); };
  release::Observer observer{tell, [](const Finding& finding) { say(to_string(finding)); }};
  if (verbose) observer.tool_output = [](std::string_view line) { say(line); };
  if (terminal_width()) {
    observer.progress = [variant](std::string_view phase, double fraction, std::string_view detail) {
      show_live(fmt::format("{}: {} {}{}", variant, phase, fraction < 0 ? "" : progress_bar(fraction) + " ",
                            detail));
    };
    return observer;
  }
  observer.progress = [tell, verbose, current = std::make_shared<std::string>()](
                          std::string_view phase, double /*fraction*/, std::string_view detail) {
    if (*current != phase) tell(*current = phase);
    if (phase == "compile" && !detail.empty() && !verbose) say("  " + std::string(detail));
  };
  return observer;
}

std::string outcome_text(const release::Outcome& outcome) {
  double total = 0;
  Strings phases;
  for (const release::PhaseTime& phase : outcome.phases) {
    total += phase.seconds;
    phases.push_back(phase.name + " " + format_seconds(phase.seconds));
  }
  std::vector<Strings> rows;
  if (!phases.empty()) rows.push_back({"time", format_seconds(total) + ": " + join(phases, ", ")});
  const std::string rates = hit_rate("CUDA", outcome.cache.cuda) + hit_rate("C++", outcome.cache.cpp);
  if (outcome.plan.cache && !rates.empty()) {
    rows.push_back({"cache", fmt::format("{}{} used of {}", rates, format_size(outcome.cache.size),
                                         format_size(outcome.plan.cache->size))});
  }
  if (!outcome.slowest.empty()) {
    rows.push_back({"slowest", outcome.slowest[0].file + ", " + format_seconds(outcome.slowest[0].seconds)});
  }
  for (const archive::Written& written : outcome.archives) {
    rows.push_back({"archive", to_text(written.path) + " (" + format_size(written.bytes) + ")"});
  }
  if (outcome.sbom) rows.push_back({"bundled", to_text(*outcome.sbom)});
  if (outcome.manifest) rows.push_back({"manifest", to_text(*outcome.manifest)});
  if (outcome.shard_file) rows.push_back({"shard", to_text(*outcome.shard_file)});
  if (!phases.empty()) rows.push_back({"log", to_text(outcome.plan.workspace.log())});

  // After a failed compile, what the list would have given is beside the point.
  const bool with_audit = outcome.audit && !outcome.audit->gpus.empty() && !outcome.shard_file &&
                          outcome.failure.value_or(Failure::check) == Failure::check;
  return fmt::format("\n{}: {}\n{}{}", outcome.plan.variant.name, outcome.failure ? "failed" : "done",
                     with_audit ? "\n" + audit::to_plain_text(*outcome.audit) + "\n" : "",
                     columns(rows, "  "));
}

}  // namespace cuship::cli
