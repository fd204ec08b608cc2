#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/plan_options.hpp"
#include "cli/plan_view.hpp"
#include "probe/prober.hpp"

namespace cuship::cli {
namespace {

std::string plans_text(const std::vector<plan::Plan>& plans, bool verbose) {
  if (!verbose && plans.size() > 2)
    return plans_table(plans) + "\n`cuship plan VARIANT` gives the reasons for one, and -v everything.\n";
  Strings texts;
  for (const plan::Plan& plan : plans) texts.push_back(plan_text(plan, verbose));
  if (!verbose && !plans.empty())
    texts.emplace_back("-v adds the commands, their variables, and the working files.\n");
  return join(texts, "\n");
}

int show_plans(const Arguments& arguments) {
  const config::Matrix matrix = matrix_to_plan(arguments);
  const std::vector<config::Variant> variants = config::select_variants(matrix, arguments.values("VARIANT"));
  const auto timings = arguments.value("--write-timings");
  if (timings && variants.size() != 1) {
    throw Error(Failure::input, "--write-timings is for one variant",
                "name it: cuship plan VARIANT --write-timings FILE");
  }
  probe::Prober prober(matrix.project);
  const plan::Options options = read_plan_options(arguments, matrix);
  std::vector<plan::Plan> plans;
  Findings findings;
  for (const config::Variant& variant : variants) {
    const release::MissingWork work = work_to_do(arguments, prober, variant);
    if (!work.variant) {
      say("skipping " + variant.name + ": its release is complete");
      continue;
    }
    const plan::Plan& plan = plans.emplace_back(probe::quick_plan(prober, *work.variant, options));
    for (const Finding& finding : plan.findings) {
      if (!has(findings, finding)) findings.push_back(finding);
    }
    if (timings) write_named_file(to_path(*timings), plan::to_json_text(plan.facts.measured));
  }
  if (has_errors(findings)) throw Error(Failure::input, findings);
  print(arguments.flag("--json") ? dump({{"schema", 1}, {"variants", json_list(plans, plan_json)}})
                                 : plans_text(plans, arguments.flag("--verbose")));
  say(findings);
  return 0;
}

}  // namespace

Subcommand plan_command() {
  return {"plan",
          "Show what a build would do, and why; needs no toolkit",
          with_plan_options({{"VARIANT", "NAME", "The variants to plan (default: all)", true}},
                            {{"--write-timings", "FILE",
                              "Write the variant's measured compile times, for `build --shard --timings`"},
                             {"-v,--verbose", "", "Show every command, variable and file too"},
                             json_option()}),
          {"cuship plan", "cuship plan linux-x64-cuda-13.0 --json"},
          show_plans};
}

}  // namespace cuship::cli
