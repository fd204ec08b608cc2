#pragma once

// Probes the facts that the planner needs.

#include <map>
#include <optional>

#include "plan/plan.hpp"

namespace cuship::release {

/// Plans the variants of one project, and probes what they share once.
class Planner {
 public:
  explicit Planner(config::Project project, std::optional<fs::path> work_parent = {});

  /// Cheap, and needs nothing installed.
  plan::Plan plan(const config::Variant& variant);

  /// Whether this machine can build `variant`: its system, its CPU and, unless it may be installed, its
  /// toolkit. If not, says why.
  std::optional<std::string> why_not_here(const config::Variant& variant, bool install_toolkit) const;

  /// A plan that is ready to run. Throws if the matrix is wrong for it, or a program or the toolkit is
  /// missing. With `install_toolkit` set, gets the toolkit first if need be, and logs there.
  plan::Plan plan_to_build(const config::Variant& variant,
                           const std::function<void(std::string_view)>& install_toolkit = {});

  /// Builds see `values` in place of the inherited values of `names`; a name without one is unset.
  void replace_environment(const Strings& names, const Environment& values);
  /// Builds use this toolkit version if it is here, rather than the first that matches.
  void prefer_toolkit(const Version& version);

 private:
  plan::Facts facts_for(const config::Variant& variant, const Environment& platform);

  config::Project project_;
  plan::Facts shared_;
  Environment replaced_;
  host::ToolkitSearch toolkits_;
  std::map<std::pair<std::string, Environment>, host::Programs> programs_;
};

}  // namespace cuship::release
