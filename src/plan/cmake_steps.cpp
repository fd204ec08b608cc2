#include <fmt/format.h>

#include "plan/interception.hpp"
#include "plan/planning.hpp"
#include "plan/spelling.hpp"
#include "plan/variables.hpp"

namespace cuship::plan {
namespace {

std::string program_or(const std::optional<host::Program>& program, const std::string& name) {
  return program ? to_text(program->path) : name;
}

/// CMake cache variables, by name. The matrix may write a name with its type, as NAME:BOOL.
class Variables {
 public:
  explicit Variables(const Plan& plan) : preset_(plan.facts.preset) {
    for (const auto& [key, value] : cmake_options(plan)) values_[config::cmake_name(key)] = {key, value};
  }

  /// What the matrix, or else the preset, gives.
  std::optional<std::string> given(const std::string& name) const {
    if (in_matrix(name)) return values_.at(name).second;
    return preset_.contains(name) ? std::optional(preset_.at(name)) : std::nullopt;
  }
  bool in_matrix(const std::string& name) const { return values_.contains(name); }

  void set(const std::string& name, const std::string& value) { values_[name] = {name, value}; }
  void set_default(const std::string& name, const std::string& value) {
    if (!given(name)) set(name, value);
  }

  void append_to(Strings& argv) const {
    for (const auto& [name, typed] : values_) argv.push_back("-D" + typed.first + "=" + typed.second);
  }

 private:
  const Environment& preset_;
  std::map<std::string, std::pair<std::string, std::string>> values_;
};

void refuse_own_variables(Plan& plan, const Variables& variables) {
  const std::pair<std::string, const char*> owned[] = {
      {"CMAKE_CUDA_ARCHITECTURES", "give the list as `archs`, or name a `profile`"},
      {plan.variant.arch_variable, "give the list as `archs`; `arch-variable` passes it on"},
      {"CMAKE_CUDA_COMPILER",
       "name the version with `cuda`, and the folder with the CUDAToolkit_ROOT environment variable"}};
  for (const auto& [name, fix] : owned) {
    if (!plan.variant.uses_cuda || !variables.in_matrix(name)) continue;
    if (name == "CMAKE_CUDA_COMPILER" && compiles_with_clang(plan.variant)) continue;
    plan.findings.push_back({"cmake-option",
                             fmt::format("{}: `cmake` sets {}, which cuship pins", plan.variant.name, name),
                             fix, plan.variant.place("cmake")});
  }
}

/// Whether this CMake takes `suffix` in CMAKE_CUDA_ARCHITECTURES.
bool cmake_accepts(const Version& cmake, cuda::Suffix suffix) {
  if (suffix == cuda::Suffix::none || cmake < Version{{3, 24}}) return true;  // No check before 3.24.
  if (suffix == cuda::Suffix::a) return cmake >= Version{{3, 25}};
  return cmake >= Version{{4, 0, 2}} || (cmake >= Version{{3, 31, 8}} && cmake < Version{{4}});
}

/// Splits the list between CMAKE_CUDA_ARCHITECTURES and, for what this CMake cannot say, -gencode flags.
cuda::ArchList list_for_cmake(Plan& plan) {
  const auto& cmake = plan.facts.programs.cmake;
  cuda::ArchList listed;
  cuda::ArchList flagged;
  for (const cuda::ArchEntry& entry : plan.pins.archs) {
    const bool accepted = !cmake || cmake_accepts(cmake->version, entry.arch.suffix);
    if (!accepted && entry.arch.suffix == cuda::Suffix::a) {
      plan.findings.push_back({"cmake-version",
                               fmt::format("{}: CMake {} rejects {}, although nvcc accepts it",
                                           plan.variant.name, to_string(cmake->version), to_string(entry)),
                               "use CMake 3.25 or later", plan.variant.place("archs/" + to_string(entry))});
    }
    (accepted && entry.source == entry.arch ? listed : flagged).push_back(entry);
  }
  if (flagged.empty()) return listed;
  for (std::string& flag : cuda::to_gencode_flags(flagged)) plan.cuda_flags.push_back(std::move(flag));
  plan.reasons.push_back(
      {"cmake",
       fmt::format(
           "this CMake cannot take {} in its list (`f` needs 3.31.8 or 4.0.2), so -gencode flags carry it",
           join(to_strings(flagged), ";"))});
  return listed;
}

/// CUDA 13 moved Thrust and CUB to include/cccl. nvcc looks there, and an older CMake does not tell the C++
/// compiler to.
void offer_cccl(const Plan& plan, Variables& variables) {
  const auto& cmake = plan.facts.programs.cmake;
  if (!plan.facts.cccl_folder || !cmake) return;
  const Version& version = cmake->version;
  if (version < Version{{3, 31, 9}} || (version >= Version{{4}} && version < Version{{4, 2}}))
    variables.set_default("CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES", to_text(*plan.facts.cccl_folder));
}

void set_cuda_variables(Plan& plan, Variables& variables) {
  const bool clang = compiles_with_clang(plan.variant);
  const cuda::ArchList listed = clang ? plan.pins.archs : list_for_cmake(plan);
  // CMake says only where PTX is not wanted, and a newer Clang adds none unasked.
  if (clang) plan.cuda_flags.emplace_back("--cuda-include-ptx=all");
  const std::string list = listed.empty() ? "OFF" : join(to_strings(listed), ";");
  variables.set("CMAKE_CUDA_ARCHITECTURES", list);
  if (!plan.variant.arch_variable.empty()) {
    const cuda::ArchSpelling& spelling = plan.variant.arch_spelling;
    variables.set(plan.variant.arch_variable,
                  spelling == cuda::ArchSpelling{} ? list : cuda::spell(plan.pins.archs, spelling));
    plan.reasons.push_back({"cmake", "the project takes its list from " + plan.variant.arch_variable});
  }
  if (plan.variant.force_archs) {
    variables.set("CUSHIP_ARCHITECTURES", list);
    variables.set_default("CMAKE_PROJECT_INCLUDE_BEFORE", to_text(plan.workspace.pin_hook()));
  }
  if (!plan.cuda_flags.empty()) {
    // Setting the variable drops CMake's defaults, and those for MSVC turn C++ exceptions on.
    const bool keeps_defaults = plan.variant.os == Os::windows && !variables.given("CMAKE_CUDA_FLAGS");
    variables.set("CMAKE_CUDA_FLAGS", (keeps_defaults ? "-D_WINDOWS -Xcompiler=/EHsc " : "") +
                                          line_for(plan.variant.os, plan.cuda_flags));
  }
  if (const auto& toolkit = plan.facts.toolkit) {
    if (!clang) variables.set("CMAKE_CUDA_COMPILER", to_text(toolkit->nvcc));
    variables.set("CUDAToolkit_ROOT", to_text(toolkit->root));
  }
  offer_cccl(plan, variables);
}

void set_compilers(const Plan& plan, Variables& variables) {
  if (plan.variant.os == Os::windows) {
    // /Z7 in place of /Zi: a compile that writes to a shared PDB file cannot be cached.
    variables.set_default("CMAKE_POLICY_DEFAULT_CMP0141", "NEW");
    variables.set_default("CMAKE_MSVC_DEBUG_INFORMATION_FORMAT",
                          "$<$<CONFIG:Debug,RelWithDebInfo>:Embedded>");
  }
  const auto& compiler = plan.facts.programs.compiler;
  // With MSVC, nvcc and CMake both take the cl.exe of the environment. A preset may choose for itself.
  if (!compiler || compiler->kind == host::CompilerKind::msvc) return;
  if (!plan.variant.host_compiler.empty())
    variables.set_default("CMAKE_CXX_COMPILER", to_text(compiler->path));
  if (plan.variant.uses_cuda && !variables.given("CMAKE_TOOLCHAIN_FILE") &&
      !compiles_with_clang(plan.variant)) {
    variables.set_default("CMAKE_CUDA_HOST_COMPILER", to_text(compiler->path));
  }
}

void set_launcher(const Plan& plan, Variables& variables) {
  variables.set("CUSHIP_LAUNCHER", join(launcher_argv(plan), ";"));
  if (const auto own = variables.given("CMAKE_PROJECT_INCLUDE"))
    variables.set("CUSHIP_PROJECT_INCLUDE", *own);
  variables.set("CMAKE_PROJECT_INCLUDE", to_text(plan.workspace.hook()));
  variables.set("CMAKE_EXPORT_COMPILE_COMMANDS", "ON");
}

void set_layout(const Plan& plan, Variables& variables) {
  variables.set_default("CMAKE_INSTALL_PREFIX", install_prefix);
  variables.set_default("CMAKE_INSTALL_LIBDIR", "lib");
  if (plan.variant.os == Os::windows) return;
  variables.set_default("CMAKE_INSTALL_RPATH", "$ORIGIN;$ORIGIN/../lib");
  variables.set_default("CMAKE_BUILD_RPATH_USE_ORIGIN", "ON");
  // Projects turn this on unless it is given, and it adds the toolkit's folders.
  if (!has(plan.variant.accept, "absolute-runpath", &config::Acceptance::rule))
    variables.set_default("CMAKE_INSTALL_RPATH_USE_LINK_PATH", "OFF");
  if (std::ranges::any_of(plan.variant.stage, [](const config::StagePattern& item) {
        return item.origin != config::StagePattern::Origin::source;
      })) {
    variables.set_default("CMAKE_BUILD_WITH_INSTALL_RPATH", "ON");  // These files never pass through install.
  }
}

}  // namespace

Step ninja_step(const Plan& plan, const Strings& targets) {
  Strings argv = {program_or(plan.facts.programs.ninja, "ninja"), "-C", to_text(plan.workspace.build()), "-j",
                  std::string(jobs_placeholder)};
  if (!targets.empty()) argv.emplace_back("--");
  argv.insert(argv.end(), targets.begin(), targets.end());
  return compile_step(plan, "compile", argv);
}

std::vector<Step> install_steps(const Plan& plan) {
  const Step install{"stage",
                     {program_or(plan.facts.programs.cmake, "cmake"), "--install",
                      to_text(plan.workspace.build()), "--prefix", install_prefix},
                     plan.workspace.build(),
                     // With DESTDIR, a rule with an absolute destination cannot write to this machine.
                     {{"DESTDIR", to_text(plan.workspace.installed())}}};
  if (plan.variant.components.empty()) return {install};
  std::vector<Step> steps;
  for (const std::string& component : plan.variant.components) {
    Strings& argv = steps.emplace_back(install).argv;
    argv.insert(argv.end(), {"--component", component});
  }
  return steps;
}

void plan_cmake_steps(Plan& plan) {
  const config::Variant& variant = plan.variant;
  const host::Programs& programs = plan.facts.programs;
  if (programs.cmake && programs.cmake->version < host::oldest_cmake()) {
    plan.findings.push_back({"cmake-version",
                             "CMake " + to_string(programs.cmake->version) + " is too old for cuship",
                             "use CMake 3.25 or later, or build with --install-toolkit"});
  }
  plan_sysroot(plan);
  // A custom command has no launcher, and Windows no interceptor.
  if (variant.os == Os::windows && plan.facts.toolkit) offer_nvcc_shim(plan);
  Variables variables(plan);
  refuse_own_variables(plan, variables);
  if (!variant.build_type.empty()) variables.set("CMAKE_BUILD_TYPE", variant.build_type);
  variables.set_default("CMAKE_BUILD_TYPE", "Release");
  if (programs.ninja) variables.set("CMAKE_MAKE_PROGRAM", to_text(programs.ninja->path));
  if (variant.uses_cuda) set_cuda_variables(plan, variables);
  set_compilers(plan, variables);
  set_launcher(plan, variables);
  set_layout(plan, variables);

  const std::string cmake = program_or(programs.cmake, "cmake");
  const std::string build = to_text(plan.workspace.build());
  Strings configure = {cmake, "-S", to_text(plan.source), "-B", build, "-G", "Ninja"};
  if (!variant.preset.empty()) configure.push_back("--preset=" + variant.preset);
  variables.append_to(configure);
  // It runs in the source folder, so that relative paths in options mean what they do to the user.
  plan.configure = {"configure", configure, plan.source};
  plan.compile = {ninja_step(plan, variant.targets)};
}

}  // namespace cuship::plan
