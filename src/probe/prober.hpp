#pragma once

// The one gatherer of the facts that the planner needs. `plan`, `build`, `doctor` and `reproduce` all get
// theirs here, so they cannot disagree about which toolkit, compiler or program a variant would use.

#include <functional>
#include <map>

#include "config/matrix.hpp"
#include "plan/plan.hpp"

namespace cuship::probe {

/// What does not depend on any project.
struct Machine {
  host::Resources resources;
  fs::path cache_folder;
  std::optional<std::uint64_t> free_disk;  ///< Where the cache folder is.
  host::ToolkitSearch toolkits;
  host::Programs programs;  ///< As the inherited environment finds them.
};

/// `meanwhile` runs beside the probes.
Machine probe_machine(const std::function<void()>& meanwhile = {});

enum class Depth {
  inert,  ///< Starts no program that the variant or a replaced variable chooses, so knows no version of
          ///< those.
  quick,  ///< Needs nothing installed.
  whole,  ///< Also enters Visual Studio, which takes a second and throws if there is none.
};

/// Probes once what all compiles in one folder share.
class CompileProber {
 public:
  /// `name` is CompilePlan's. `describe_source` runs beside the probes.
  CompileProber(std::string name, fs::path folder, const std::function<plan::Source()>& describe_source);

  const plan::Source& source() const { return source_; }
  const Machine& machine() const { return machine_; }

  /// Writes nothing. A missing program or toolkit is a fact, not an error.
  plan::Facts probe_facts(const config::Variant& variant, Depth depth);

  /// The toolkit that `variant` would use; null if it needs none or none fits.
  const host::Toolkit* toolkit_for(const config::Variant& variant) const;
  /// Installs what `variant` lacks of its toolkit and that toolkit's libraries, its build tools, its sysroot,
  /// its Pythons and auditwheel.
  void install_tools(const config::Variant& variant, const host::InstallLog& log);
  /// Variants use this toolkit version if it is here, rather than the first that matches.
  void prefer_toolkit(const Version& version);

  /// Variants see `values` in place of the inherited values of `names`; a name without one is unset.
  void replace_environment(const Strings& names, const Environment& values);

 private:
  void install_toolkit(const config::Variant& variant, const host::InstallLog& log);
  host::Programs programs_with(const std::string& compiler, const Environment& env);

  std::string name_;
  fs::path folder_;
  plan::Source source_;
  Machine machine_;
  Environment environment_;
  Strings replaced_;
  std::map<std::pair<std::string, Environment>, host::Programs> programs_;
};

/// The same for the variants of a project.
class Prober : public CompileProber {
 public:
  explicit Prober(config::Project project);

  /// With the links in its source's path resolved.
  const config::Project& project() const { return project_; }

  /// Probes, and plans in the first workspace that is safe to use.
  plan::Plan make_plan(const config::Variant& variant, Depth depth, plan::Options options);

 private:
  config::Project project_;
};

/// The plan that `cuship plan` shows. It needs nothing installed, and may not be fit to run.
plan::Plan quick_plan(Prober& prober, const config::Variant& variant, const plan::Options& options = {});

}  // namespace cuship::probe
