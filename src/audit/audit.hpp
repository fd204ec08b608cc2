#pragma once

// Holds an architecture list, or built files, to a promise. docs/audit.md lists the rules.

#include <optional>
#include <string>
#include <vector>

#include "audit/gates.hpp"
#include "audit/inventory.hpp"
#include "audit/loadability.hpp"
#include "audit/report.hpp"
#include "config/matrix.hpp"
#include "plan/pins.hpp"

namespace cuship::audit {

struct Request {
  std::string name;

  // What was asked of the compiler. For built files each may be left empty.
  cuda::ArchList archs;
  std::optional<Version> cuda;
  std::optional<std::string> compress_mode;
  Os os = Os::linux_os;

  // The promise
  std::vector<int> gpus;
  std::optional<int> driver;
  Gates gates;
  std::vector<config::Acceptance> accept;
  Location location;  ///< Where the promise is written, for findings that have no better place.

  bool uses_cuda = true;       ///< False: having no device code is as it should be.
  bool only_promised = false;  ///< False: the report has a row for every known GPU.
  Strings dispatching;         ///< Globs for files that, like NVIDIA's libraries, pick kernels at run time.
};

/// The request that a variant makes. `gates` are those of the source; the variant's own are added.
Request request_for(const config::Variant& variant, const plan::Pins& pins, Gates gates = {});

/// What the list would give. Whether the toolkit can compile it is for plan::pin_variant to say.
/// The report's findings include those of the gate search, and have the acceptances applied.
Report audit_list(const Request& request);

/// What the files give, module by module, and whether they hold the architectures that were asked for. The
/// report's findings include the inventory's, the gate search's and, given `load`, those of
/// check_loadability, all with the acceptances applied.
Report audit_files(const Inventory& inventory, const Request& request,
                   const std::optional<LoadOptions>& load = {});

}  // namespace cuship::audit
