#pragma once

// Device code reduced to what decides where it runs, whether it comes from a list or from a file.

#include <optional>
#include <string>
#include <vector>

#include "audit/audit.hpp"
#include "cuda/driver.hpp"

namespace cuship::audit {

/// The images of one fatbin, with what each asks of the driver.
struct Fatbin {
  std::vector<cuda::Target> targets;
  std::vector<cuda::DriverNeed> needs;
  std::vector<cuda::Arch>
      lto;  ///< The driver never loads LTO IR, but a device link may have been made of it.

  void add(const cuda::Target& target, cuda::DriverNeed need);
  bool operator==(const Fatbin&) const = default;
};

/// Modules with kernels that have the same images.
struct ModuleSet {
  Fatbin fatbin;
  std::vector<Fatbin> parts;  ///< For a device link, its inputs.
  Strings names;              ///< One for each module.
};

/// One file's modules, or those that a list would give.
struct Code {
  std::string path;  ///< Empty for a list.
  bool vendor = false;
  std::optional<Version> toolkit;  ///< As far as it is known.
  Os os = Os::linux_os;
  std::vector<ModuleSet> required;      ///< A GPU must run every one.
  std::vector<ModuleSet> alternatives;  ///< Picked among at run time: a GPU must run one.
};

/// What the driver does with one set of modules on one GPU.
struct Load {
  const ModuleSet* modules = nullptr;
  Status status = Status::none;
  std::optional<cuda::Target> image;  ///< As in Verdict.
  cuda::DriverNeed need;
  std::vector<cuda::Arch> sources;  ///< What its parts were compiled for. Empty if it does not load.
};

/// The need of an image that the request's toolkit and compression would make.
cuda::DriverNeed planned_need(const cuda::Target& target, const Request& request);

Code code_of_list(const Request& request);
/// `file` must be a binary.
Code code_of_file(const InventoryFile& file, const Request& request);

/// One load for each required set, and one for the best of the alternatives.
std::vector<Load> loads_on(const Code& code, int gpu, std::optional<int> driver);

/// The worst of the loads; `degraded` and `promised` are left unset.
Verdict verdict_on(const Code& code, int gpu, std::optional<int> driver);

/// The verdict on two pieces of code together: the worse status, the older code and the newer driver.
Verdict combine(const Verdict& one, const Verdict& other);

}  // namespace cuship::audit
