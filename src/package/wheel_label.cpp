#include "package/wheel_label.hpp"

#include <fmt/format.h>

#include "config/release_names.hpp"
#include "config/variables.hpp"
#include "config/wheel_values.hpp"

namespace cuship::package {
namespace {

Environment variables_of_label(const plan::Plan& plan, const host::Python* python) {
  const bool has_torch = python != nullptr && python->torch;
  return config::label_variables(plan.pins.cuda,
                                 has_torch ? std::optional(python->torch->version.release()) : std::nullopt);
}

}  // namespace

TorchHold torch_hold_for(const audit::Inventory& wheel, const host::Python* python, Findings& findings) {
  std::vector<const audit::InventoryFile*> binaries;
  for (const audit::InventoryFile& file : wheel.files) {
    if (file.binary && file.tree == 0) binaries.push_back(&file);
  }
  TorchHold hold{audit::torch_use_of(binaries).kind};
  const auto& package = wheel.trees.front().package;
  if (python == nullptr || !python->torch || !package || hold.use == audit::TorchUse::Kind::none) return hold;
  const Version release = python->torch->version.release();
  if (hold.use == audit::TorchUse::Kind::stable) {
    if (!has(package->requirements, "torch", &audit::Requirement::name))
      hold.versions = ">=" + to_string(release);
  } else if (!audit::admits_torch(*package, release)) {
    const std::string name = to_text(to_path(wheel.trees.front().name).filename());
    findings.push_back(
        {"torch-mismatch",
         fmt::format(
             "it loads only with torch {}, which built it, and the project's requirements rule that out",
             to_string(release)),
         "build against a torch that the project allows, or widen its requirement",
         {name},
         name});
  } else if (!audit::holds_torch_to_one_release(*package)) {
    hold.versions = "==" + to_string(release) + ".*";
  }
  return hold;
}

std::optional<std::string> labelled_version(const plan::Plan& plan, const host::Python* python,
                                            const audit::WheelName& name) {
  const std::string label = config::normal_local_version(
      config::expand(plan.variant.local_version, variables_of_label(plan, python)));
  const std::string local = name.local_version();
  if (label.empty() || contains("." + local + ".", "." + label + ".")) return std::nullopt;
  return name.public_version() + "+" + label + (local.empty() ? "" : "." + local);
}

audit::WheelName name_by_template(const plan::Plan& plan, const host::Python* python,
                                  const audit::WheelName& name) {
  Environment variables = variables_of_label(plan, python);
  variables.merge(config::wheel_name_variables(
      {name.distribution, name.public_version(), name.python, name.abi, name.platform, plan.variant.cpu}));
  const std::string text = config::expand(plan.variant.wheel_name, variables);
  const audit::WheelName wanted = audit::WheelName::parse(text).value_or(audit::WheelName{});
  if (config::package_spelling(wanted.distribution) == config::package_spelling(name.distribution) &&
      wanted.public_version() == name.public_version() && wanted.python == name.python &&
      wanted.abi == name.abi)
    return wanted;
  throw Error(
      Failure::input,
      fmt::format("`wheel-name` gives {}, which is another package, version or Python than {}", text,
                  to_string(name)),
      "use ${CUSHIP_PACKAGE}, ${CUSHIP_VERSION}, ${CUSHIP_PYTHON_TAG} and ${CUSHIP_ABI_TAG} for those parts",
      plan.variant.place("wheel-name"));
}

}  // namespace cuship::package
