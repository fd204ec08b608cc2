#pragma once

#include "audit/loader/torch_use.hpp"
#include "base/log.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

struct FinishedWheel {
  fs::path path;
  audit::TorchUse::Kind torch_use = audit::TorchUse::Kind::none;
  Findings findings;
};

/// Makes a staged wheel fit to publish, in its folder. With `repair`, a Linux wheel gets the libraries that
/// it needs and a manylinux tag from auditwheel, and loses the RUNPATH entries that name this machine's
/// folders. It is held to the torch of `python`, which built it and may be null, and gets the variant's label
/// and name. A wheel that needs none of that keeps its bytes.
FinishedWheel finish_wheel(const plan::Plan& plan, const fs::path& wheel, const host::Python* python,
                           Log& log);

}  // namespace cuship::package
