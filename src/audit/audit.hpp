#pragma once

// Holds an architecture list, or built files, to a promise. docs/rules.md lists the rules.

#include <optional>
#include <string>
#include <vector>

#include "audit/gates/gates.hpp"
#include "audit/loader/loadability.hpp"
#include "audit/report.hpp"
#include "audit/scan/inventory.hpp"
#include "config/matrix.hpp"

namespace cuship::audit {

/// The CUDA files that each module was compiled from, by binary::Module::mark.
using Origins = std::map<std::string, std::set<std::string>>;

/// What is known of where the modules of built files come from.
struct Provenance {
  Origins origins;
  /// These are the marks of the modules that were linked in from the toolkit's libraries.
  std::set<std::string> nvidia_marks;
  /// The GPUs for which a build has searched each compile that it saw. On these, older code from any other
  /// compile is unknown.
  std::vector<int> searched_gpus;
  bool nvcc_never_ran = false;
};

struct Request {
  std::string name;

  // What was asked of the compiler. For built files each may be left empty.
  cuda::ArchList archs;
  std::optional<Version> cuda;
  std::optional<std::string> compress_mode;
  Os os = Os::linux_os;
  std::optional<Cpu> cpu;  ///< For a list. Files show their own.
  std::vector<config::FileArchs> file_archs;
  Provenance provenance;

  // The promise
  std::vector<int> gpus;
  std::optional<int> driver;
  Gates gates;
  std::vector<config::Acceptance> accept;
  Location location;  ///< Where the promise is written, for findings that have no better place.

  bool uses_cuda = true;       ///< False: having no device code is as it should be.
  std::vector<int> only_gpus;  ///< Those that get a row, with the promised ones. Empty: every known GPU does.
  Strings dispatching;         ///< Globs for files that, like NVIDIA's libraries, pick kernels at run time.
  Strings alternatives;        ///< Each is a glob for files of which the program picks one.
  /// What the project would not keep in a list, so not to be suggested.
  std::vector<cuda::Arch> unbuildable;
};

/// The request for a part of a release that keeps only the code of `gpus`.
Request narrowed_to(Request request, const std::vector<int>& gpus);

/// What the list would give. Whether the toolkit can compile it is for plan::pin_variant to say.
/// The report's findings include those of the gate search, and have the acceptances applied.
Report audit_list(const Request& request);

/// What the files give, module by module, and whether they hold the architectures that were asked for. The
/// report's findings include the inventory's, the gate search's and, given `load`, those of
/// check_loadability, all with the acceptances applied.
Report audit_files(const Inventory& inventory, const Request& request,
                   const std::optional<LoaderOptions>& load = {});

}  // namespace cuship::audit
