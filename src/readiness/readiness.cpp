#include "readiness/readiness.hpp"

#include <fmt/format.h>

#include "archive/writer.hpp"
#include "build/workspace.hpp"
#include "cuda/libraries.hpp"
#include "host/checkup.hpp"
#include "host/compatibility.hpp"
#include "host/install.hpp"
#include "host/libraries.hpp"
#include "plan/commands.hpp"
#include "readiness/torch_fit.hpp"

namespace cuship::readiness {
namespace {

void throw_errors(Failure failure, const Findings& findings) {
  if (has_errors(findings)) throw Error(failure, errors_in(findings));
}

std::optional<std::string> foreign_platform(const config::Variant& variant) {
  if (variant.os == host::this_os() && variant.cpu == host::this_cpu()) return std::nullopt;
  return fmt::format("it is for {} {}, and this machine is {} {}", to_string(variant.os),
                     to_string(variant.cpu), to_string(host::this_os()), to_string(host::this_cpu()));
}

/// The faults that need no probing, so that no toolkit is fetched for a variant that has one.
void require_buildable(const config::Project& project, const config::Variant& variant) {
  const bool may_cross_compile = variant.os == host::this_os() && variant.may_cross_compile();
  if (const auto why = foreign_platform(variant); why && !may_cross_compile) {
    throw Error(
        Failure::input, variant.name + " cannot be built here: " + *why,
        "build it on such a machine; for another CPU, a `host-compiler` or a CMAKE_TOOLCHAIN_FILE will do",
        variant.place("os"));
  }
  if (!fs::is_directory(project.source)) {
    throw Error(Failure::input, "the source folder " + to_text(project.source) + " does not exist",
                "`source` is relative to the matrix's own folder", project.source_place);
  }
  throw_errors(Failure::input, plan::pin_variant(variant).findings);
}

void require_cmake_project(const plan::Plan& plan, const Location& source_place) {
  if (fs::is_directory(plan.source) && !fs::exists(plan.source / "CMakeLists.txt")) {
    throw Error(
        Failure::input, to_text(plan.source) + " has no CMakeLists.txt",
        "correct `source`, which is relative to the matrix's own folder, or give the variant a `command`",
        source_place);
  }
  if (plan.facts.preset_error)
    throw_errors(Failure::system, {plan::unreadable_preset(plan, Severity::error)});
}

void require_python_project(const plan::Plan& plan, const Location& source_place) {
  const fs::path& source = plan.source;
  if (!fs::is_directory(source) || fs::exists(source / "pyproject.toml") || fs::exists(source / "setup.py"))
    return;
  throw Error(
      Failure::input, to_text(source) + " has neither pyproject.toml nor setup.py",
      "correct `source`, which is relative to the matrix's own folder, or give the variant a `command`",
      source_place);
}

/// Only the program of the first of several commands must exist already: it may make the others.
void require_first_program(const plan::Plan& plan, const std::vector<plan::Step>& steps) {
  const auto first = std::ranges::find_if(
      steps, [](const plan::Step& step) { return step.name != "sdist" && step.name != "requirements"; });
  if (first == steps.end()) return;
  const plan::Step& step = *first;
  const std::string& name = step.argv.at(0);
  const fs::path program = to_path(name);
  const bool is_a_shim = step.python && has(Strings{"python", "python3", "pip", "pip3"}, name);
  const std::string path =
      step.env.contains("PATH") ? step.env.at("PATH") : plan::build_variable(plan, "PATH");
  if (is_within(program, plan.workspace.root) || is_a_shim ||
      find_program(program.has_parent_path() ? to_text(plan.source / program) : name, path))
    return;
  Finding finding{
      "tool-missing",
      fmt::format("the {}'s program {} was not found", step.name == "command" ? "command" : "hook", name),
      "install it, or add it to PATH",
      {},
      name};
  if (program.has_parent_path() && fs::exists(plan.source / program)) finding.fix = "make it executable";
  finding.location = plan.variant.place(step.name);
  throw_errors(Failure::system, {finding});
}

/// A library need not lie in the toolkit's folder, so nvcc is asked about one that does not. Projects search
/// for the separate ones by themselves.
void require_cuda_libraries(const plan::Plan& plan) {
  if (!plan.facts.toolkit || plan.options.for_audit) return;
  const host::Toolkit& toolkit = *plan.facts.toolkit;
  for (const std::string& name : host::missing_libraries(toolkit, plan.variant.cuda_libraries)) {
    if (cuda::is_separate_library(name)) continue;
    const TempFolder scratch;
    write_file(scratch.path() / "empty.cpp", "");
    Strings argv = {to_text(toolkit.nvcc), "-M", "empty.cpp", "-include",
                    std::string(cuda::find_library(name).header)};
    argv.insert(argv.end(), plan.variant.cuda_flags.begin(), plan.variant.cuda_flags.end());
    if (!run(plan::command_for(plan, {.argv = argv, .folder = scratch.path()})).ok())
      throw_errors(Failure::system, host::check_toolkit(toolkit, plan.variant.cuda_libraries));
  }
}

Findings check_host_compiler(const plan::Plan& plan) {
  const plan::Facts& facts = plan.facts;
  if (!facts.toolkit || !facts.programs.compiler) return {};
  return host::check_host_compiler(*facts.programs.compiler, *facts.toolkit,
                                   compiler::allows_unsupported_compiler(plan::nvcc_flags(plan)));
}

void require_extra_tools(const plan::Plan& plan) {
  const config::Variant& variant = plan.variant;
  Findings missing;
  for (const host::Python& python : plan.facts.pythons) {
    const bool installable = host::is_python_version(python.request);
    if (!python.torch_request.empty() && !python.torch && (python.found() || installable)) {
      missing.push_back(
          {"tool-missing",
           fmt::format("torch {} was not found for Python {}", python.torch_request, python.name()),
           installable || variant.torch_from != config::torch_from_conda
               ? "build with --install-toolkit, which gets it"
               : "conda-forge's torch comes with its own Python, so name a version under `python`",
           variant.place("torch"), "torch"});
      continue;
    }
    if (python.found()) continue;
    const std::string what = python.request == "host"
                                 ? "Python 3"
                                 : (installable ? "Python " : "the interpreter ") + python.request;
    missing.push_back(
        {"tool-missing",
         what +
             (variant.python_packages.empty() || !installable
                  ? ""
                  : " with " + join(variant.python_packages, ", ")) +
             " was not found" + (python.fault.empty() ? "" : ": " + python.fault),
         installable
             ? "build with --install-toolkit, which gets it from conda-forge"
             : "install it with pip and its headers, or name a version and build with --install-toolkit",
         variant.place("python"), python.request});
  }
  if (variant.sysroot.value_or(false) && !plan.facts.has_sysroot()) {
    missing.push_back({"tool-missing",
                       "there is no sysroot for glibc " + to_string(variant.glibc.value_or(Version{})),
                       plan.facts.sysroot ? "build with --install-toolkit, which gets one from conda-forge"
                                          : "conda-forge has them from glibc 2.17 on, and cuship uses them "
                                            "on Linux for this machine's own CPU",
                       variant.place("sysroot"), "sysroot"});
  }
  throw_errors(Failure::system, missing);
}

}  // namespace

std::optional<Elsewhere> why_not_here(const probe::Prober& prober, const config::Variant& variant) {
  if (auto why = foreign_platform(variant)) return Elsewhere{*why};
  if (!variant.uses_cuda || prober.toolkit_for(variant) != nullptr) return std::nullopt;
  return Elsewhere{(variant.cuda ? "CUDA " + to_string(*variant.cuda) : "CUDA") + " is not installed", true};
}

Readiness check_readiness(probe::Prober& prober, const config::Variant& variant,
                          const plan::Options& options) {
  Readiness readiness;
  const auto check = [&](const std::function<void()>& requirement) {
    try {
      requirement();
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      readiness.blockers.push_back(error);
    }
  };
  check([&] { require_buildable(prober.project(), variant); });
  if (variant.uses_cuda && prober.toolkit_for(variant) == nullptr)
    readiness.blockers.push_back(
        host::missing_toolkit(prober.machine().toolkits, variant.cuda, variant.place("cuda")));
  check([&] { readiness.plan = prober.make_plan(variant, probe::Depth::whole, options); });
  if (!readiness.plan) return readiness;

  plan::Plan& plan = *readiness.plan;
  check([&] { throw_errors(Failure::input, plan.findings); });
  check([&] { require_extra_tools(plan); });
  check([&] { require_cuda_libraries(plan); });
  const Findings torch_fit = check_torch_fits(plan);
  check([&] { throw_errors(Failure::input, torch_fit); });
  append(plan.findings, torch_fit);
  const bool is_cmake = variant.build_kind() == config::BuildKind::cmake;
  const Findings programs =
      host::check_programs(plan.facts.programs, is_cmake, plan.facts.requested_compiler);
  const Findings fit = check_host_compiler(plan);
  // A command may bring its own compiler, so for it these are only advice.
  readiness.advice = programs;
  append(readiness.advice, fit);
  append(readiness.advice, torch_fit);
  if (is_cmake) {
    check([&] { throw_errors(Failure::system, programs); });
    check([&] { throw_errors(Failure::system, fit); });
    append(plan.findings, fit);
    check([&] { require_cmake_project(plan, prober.project().source_place); });
  } else if (!variant.commands.empty()) {
    check([&] { require_first_program(plan, plan.compile); });
  } else {
    check([&] { require_python_project(plan, prober.project().source_place); });
  }
  for (const char* hook : {"before-pack", "after-pack"})
    check([&] { require_first_program(plan, plan.artifacts.front().hooks_named(hook)); });
  check([&] { throw_errors(Failure::input, build::check_workspace(plan)); });
  if (plan.release_files) check([&] { archive::parse_source_date(plan.source_date); });
  return readiness;
}

plan::Plan plan_to_build(probe::Prober& prober, const config::Variant& variant, const plan::Options& options,
                         const std::function<void(std::string_view)>& install_toolkit) {
  if (install_toolkit) {
    require_buildable(prober.project(), variant);
    prober.install_tools(variant, install_toolkit);
  }
  Readiness readiness = check_readiness(prober, variant, options);
  if (!readiness.blockers.empty()) throw Error(readiness.blockers.front());
  return std::move(readiness.plan).value();
}

}  // namespace cuship::readiness
