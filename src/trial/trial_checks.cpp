#include "trial/trial_checks.hpp"

#include "audit/acceptance.hpp"
#include "audit/sources.hpp"
#include "build/advice.hpp"
#include "build/printed_paths.hpp"
#include "plan/commands.hpp"
#include "probe/checkout.hpp"
#include "trial/source_errors.hpp"

namespace cuship::trial {

Findings check_flags(const plan::Plan& plan, const compiler::CompileCommand& compile) {
  if (!compiler::is_nvcc(compile.argv.at(0)) || compile.needs_shell()) return {};
  Strings argv = compiler::without_nvcc_threads(compile.argv);  // CUDA 12.4 fails at a dry run with threads.
  argv.insert(argv.begin() + 1, "--dryrun");
  compiler::Diagnosis diagnosis;
  const auto read = [&](std::string_view line) { diagnosis.read(line); };
  if (run(plan::command_for(plan, {.argv = argv, .folder = plan.workspace.build()}), read).ok()) return {};
  const std::string advice = build::advice_on(plan, diagnosis);
  return {{"compile-failed",
           "nvcc refuses the flags of " + to_text(compile.file.filename()) + ":\n  " +
               join(diagnosis.excerpt(), "\n  "),
           advice.empty()
               ? "change them in the project's build files, or name the toolkit that they are for with `cuda`"
               : advice}};
}

Findings check_source(const plan::Plan& plan, const Compiles& compiles, init::Trial& trial) {
  const std::optional<SourceError> error = first_source_error(plan, compiles);
  if (!error) return {};
  const compiler::Diagnosis& diagnosis = error->diagnosis;
  if (diagnosis.symptoms().contains(compiler::Symptom::removed_feature))
    trial.removal = cuda::removal_in(diagnosis.symptoms().at(compiler::Symptom::removed_feature));
  const build::PrintedPaths paths{plan, error->compile->folder};
  Finding finding{"compile-failed",
                  to_text(error->compile->file.filename()) + " does not compile:\n  " +
                      paths.true_excerpt(diagnosis).at(0),
                  build::advice_on(plan, diagnosis), paths.true_place(diagnosis.location())};
  if (finding.fix.empty()) {
    finding.fix = "mend it; or, if the project is for an older CUDA, get that with `cuship toolkit install`";
  }
  return {finding};
}

Findings check_cpu_options(const plan::Plan& plan, const Compiles& compiles) {
  Findings findings = audit::apply_acceptances(audit::check_native_cpu(compiles), plan.variant.accept);
  for (Finding& finding : findings) {
    finding.location = probe::find_in_build_files(plan.source, "-m(arch|cpu)=native").value_or(Location{});
    finding.fix =
        "change it to a level such as -march=x86-64-v3; or, if the release is only for CPUs like this one, "
        "add "
        "`accept: [{rule: native-cpu, reason: ...}]`";
  }
  return findings;
}

Findings check_linked_toolkit(const plan::Plan& plan, const std::vector<Strings>& links) {
  for (const Strings& link : links) {
    const auto first = std::ranges::find_if(link, [](const std::string& word) {
      std::error_code unusable;
      return word.starts_with("-L/") && fs::exists(to_path(word.substr(2)) / "libcudart.so", unusable);
    });
    if (first == link.end()) continue;
    const std::string folder = first->substr(2);
    if (is_within(resolved(to_path(folder)), plan.facts.toolkit.value().root)) continue;
    return {{"toolkit-changed", "it links from " + folder + ", which is not its toolkit's",
             "have the project name that folder by way of the variable CUDA_HOME",
             probe::find_in_build_files(plan.source, to_text(to_path(folder).parent_path()))
                 .value_or(Location{})}};
  }
  return {};
}

}  // namespace cuship::trial
