#include "checks/pin_check.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/acceptance.hpp"
#include "compiler/clang_line.hpp"
#include "config/cmake_cache.hpp"
#include "cuda/arch_spelling.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::checks {
namespace {

using Images = std::set<cuda::Target>;

/// Files that are compiled alike, and that the matrix accepts alike.
struct FileGroup {
  Images images;
  const config::Acceptance* acceptance = nullptr;
  const config::FileArchs* declared = nullptr;
  Strings files;
  bool by_clang = false;

  const cuda::ArchList& pin(const plan::CompilePlan& plan) const {
    return declared != nullptr ? declared->archs : plan.pins.archs;
  }
};

Images images_of(const cuda::ArchList& list) {
  const auto targets = cuda::targets_of(list);
  return {targets.begin(), targets.end()};
}

std::string names_of(const Images& images, const Images& except = {}) {
  std::vector<cuda::Target> rest;
  std::set_difference(images.begin(), images.end(), except.begin(), except.end(), std::back_inserter(rest));
  return join(to_strings(cuda::list_of(rest)), ";");
}

/// Variables of the project's own that look as if they held its list.
Strings arch_variables(const plan::CompilePlan& plan) {
  Strings names;
  for (const config::CacheEntry& option : config::read_cmake_cache(plan.workspace.build())) {
    if (option.type != "BOOL" && cuda::names_arch_list(option.name) &&
        option.name != plan.variant.arch_variable)
      names.push_back(option.name);
  }
  return names;
}

std::string advice_on_variable(const plan::CompilePlan& plan) {
  const std::string& named = plan.variant.arch_variable;
  if (const Strings variables = arch_variables(plan); !variables.empty())
    return "try `arch-variable: " + join(variables, "` or `") + "`";
  return named.empty() ? "name the project's own variable with `arch-variable`"
                       : "show how " + named + " is written with `arch-spelling`";
}

Images images_compiled(const plan::CompilePlan& plan, const compiler::CompileCommand& command,
                       const Strings& arguments) {
  cuda::ArchList list;
  try {
    list = compiler::archs_in(arguments, plan.pins.cuda);
  } catch (const Error& error) {
    throw Error(Failure::check, {{"pin-changed",
                                  "the pin did not hold: " + error.findings().front().message,
                                  "turn off the project's own choice of architectures, " +
                                      advice_on_variable(plan) + ", or set `force-archs: true`",
                                  {to_text(command.file)}}});
  }
  const cuda::ToolkitFacts* facts = cuda::find_toolkit_facts(plan.pins.cuda.value());
  if (list.empty() && facts != nullptr) list = {{facts->default_target, true, true, facts->default_target}};
  return images_of(list);
}

Finding pin_changed(const plan::CompilePlan& plan, const FileGroup& group) {
  const Images pinned = images_of(group.pin(plan));
  std::string message =
      fmt::format("the pin did not hold: {} was asked for, and {}{} would be compiled for {}",
                  join(to_strings(group.pin(plan)), ";"), group.files.front(),
                  group.files.size() > 1 ? fmt::format(" and {} more", group.files.size() - 1) : "",
                  names_of(group.images));
  if (const auto lost = names_of(pinned, group.images); !lost.empty()) message += "; lost: " + lost;
  if (const auto added = names_of(group.images, pinned); !added.empty()) message += "; added: " + added;
  return {"pin-changed", message,
          advice_on_variable(plan) +
              ", set `force-archs: true`, ask for what the project builds (`file-archs` does so for some "
              "files), or add `accept: [{rule: "
              "pin-changed, reason: ...}]`",
          plan.variant.place(plan.variant.archs.empty() ? "profile" : "archs"), group.files.front()};
}

void require_planned_toolkit(const plan::CompilePlan& plan, const compiler::CompileCommand& command,
                             const std::string& file) {
  if (!plan.variant.uses_cuda) {
    throw Error(
        Failure::check,
        {{"cuda-unplanned",
          fmt::format("{} has no `cuda` key, and yet would compile {} for GPUs", plan.variant.name, file),
          "give it `cuda` and `archs`, or turn the project's CUDA option off under `cmake`",
          plan.variant.place("name")}});
  }
  if (std::ranges::none_of(command.argv, compiler::is_nvcc)) return;  // Clang is told the toolkit's folder.
  const std::string& nvcc = *std::find_if(command.argv.begin(), command.argv.end(), compiler::is_nvcc);
  if (plan.facts.toolkit &&
      !is_within(resolved(find_program(nvcc).value_or(to_path(nvcc))), plan.facts.toolkit->root) &&
      resolved(to_path(nvcc)) != resolved(plan.facts.toolkit->nvcc)) {
    throw Error(
        Failure::check,
        {{"toolkit-changed",
          fmt::format("the project compiles with {}, not with {}", nvcc, to_text(plan.facts.toolkit->nvcc)),
          "have it leave CMAKE_CUDA_COMPILER alone when that is already set", plan.variant.place("cuda")}});
  }
}

void check_compression(const plan::CompilePlan& plan, const std::set<std::optional<std::string>>& modes,
                       PinCheck& check) {
  for (const auto& mode : modes) {
    if (mode == plan.pins.compress_mode) continue;
    check.findings.push_back(
        {"compression-changed",
         fmt::format("the project compiles with compression mode {}, where the plan has {}",
                     mode.value_or("default"), plan.pins.compress_mode.value_or("default")),
         "set the project's own option, or `compress-mode`, so that they agree",
         plan.variant.place("compress-mode")});
    if (modes.size() == 1 || mode == "size") check.effective.compress_mode = mode;
  }
}

}  // namespace

PinCheck check_pins(const plan::CompilePlan& plan, const std::vector<compiler::CompileCommand>& commands) {
  PinCheck check{plan.pins};
  const Environment environment = plan::build_environment(plan);
  bool compiles_cuda = false;
  std::vector<FileGroup> groups;
  std::set<std::optional<std::string>> modes;
  for (const compiler::CompileCommand& command : commands) {
    if (!command.is_cuda()) continue;
    const std::string file = to_text(command.file.lexically_proximate(plan.source));
    require_planned_toolkit(plan, command, file);
    const Strings arguments = compiler::with_nvcc_variables(command.argv, environment);
    compiles_cuda = true;
    // A bare PTX or cubin holds one architecture, whatever the list is.
    if (command.output.empty() &&
        compiler::has_option(compiler::read_arguments(arguments), compiler::Option::makes_one_image))
      continue;
    FileGroup group{images_compiled(plan, command, arguments),
                    audit::find_acceptance({"pin-changed", "", "", {}, file}, plan.variant.accept)};
    group.by_clang = !compiler::clang_command_in(arguments).empty();
    for (const config::FileArchs& own : plan.variant.file_archs) {
      if (group.declared == nullptr && audit::matches_path_end(own.file, file)) group.declared = &own;
    }
    auto known = std::find_if(groups.begin(), groups.end(), [&](const FileGroup& other) {
      return other.images == group.images && other.acceptance == group.acceptance &&
             other.declared == group.declared;
    });
    if (known == groups.end()) known = groups.insert(known, std::move(group));
    known->files.push_back(file);
    modes.insert(compiler::compress_mode_in(arguments));
    if (const auto threads = compiler::nvcc_threads_in(arguments)) {
      check.nvcc_threads =
          *threads == 0 || check.nvcc_threads == 0 ? 0 : std::max(*threads, check.nvcc_threads.value_or(1));
    }
  }
  if (!plan.variant.uses_cuda) return check;

  if (!compiles_cuda) {
    check.findings.push_back(
        {"pin-changed", "the pin did not hold: as configured, the project compiles nothing with nvcc",
         "turn its CUDA option on under `cmake`, and check `targets`", plan.variant.place("cuda")});
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.files.size() > b.files.size(); });
  for (const FileGroup& group : groups) {
    if (group.images != images_of(group.pin(plan)) &&
        !(group.by_clang && group.images == images_of(compiler::as_clang_makes(group.pin(plan)))))
      check.findings.push_back(pin_changed(plan, group));
  }
  const auto commonest = std::ranges::find(groups, nullptr, &FileGroup::declared);
  if (commonest != groups.end() && commonest->images != images_of(plan.pins.archs))
    check.effective.archs = cuda::list_of({commonest->images.begin(), commonest->images.end()});
  check_compression(plan, modes, check);
  check.findings = audit::apply_acceptances(check.findings, plan.variant.accept);
  return check;
}

}  // namespace cuship::checks
