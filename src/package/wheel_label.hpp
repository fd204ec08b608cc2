#pragma once

// What a wheel is to say of the toolkit and the torch that built it. Each function takes the Python that
// built it, which may be null.

#include "audit/loader/torch_use.hpp"
#include "audit/scan/wheel_name.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

struct TorchHold {
  audit::TorchUse::Kind use = audit::TorchUse::Kind::none;
  std::string
      versions;  ///< What the wheel must require of torch besides, such as "==2.9.*". It may be empty.
};

/// `wheel` is the scan of one wheel. A requirement that rules out the torch which built it goes to
/// `findings`.
TorchHold torch_hold_for(const audit::Inventory& wheel, const host::Python* python, Findings& findings);

/// The wheel's version with the variant's `local-version`, unless it has that already. The label goes before
/// a local version that the backend has given, such as setuptools-scm's commit.
std::optional<std::string> labelled_version(const plan::Plan& plan, const host::Python* python,
                                            const audit::WheelName& name);

/// What `wheel-name` gives. Throws an input error if that names another package, version or Python.
audit::WheelName name_by_template(const plan::Plan& plan, const host::Python* python,
                                  const audit::WheelName& name);

}  // namespace cuship::package
