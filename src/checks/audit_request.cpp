#include "checks/audit_request.hpp"

#include "audit/acceptance.hpp"
#include "cuda/gpus.hpp"

namespace cuship::checks {

audit::Request request_for(const config::Variant& variant, const plan::Pins& pins, audit::Gates gates) {
  audit::Request request{variant.name, pins.archs, pins.cuda, pins.compress_mode, variant.os};
  request.gpus = cuda::resolve_gpus(pins.gpus);
  request.driver = variant.min_driver;
  request.gates = std::move(gates);
  for (const int value : variant.gates) request.gates.list.push_back(audit::threshold_gate(value));
  request.cpu = variant.cpu;
  request.file_archs = variant.file_archs;
  request.dispatching = variant.dispatching;
  request.alternatives = variant.alternatives;
  request.accept = variant.accept;
  request.location = variant.place(variant.archs.empty() ? "profile" : "archs");
  request.uses_cuda = variant.uses_cuda;
  return request;
}

std::optional<audit::Report> audit_planned_list(const plan::CompilePlan& plan) {
  if (!plan.pins.cuda || audit::find_acceptance({"pin-changed", ""}, plan.variant.accept) != nullptr)
    return std::nullopt;
  return audit::audit_list(request_for(plan.variant, plan.pins));
}

}  // namespace cuship::checks
