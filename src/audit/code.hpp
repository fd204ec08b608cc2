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
  /// The driver never loads LTO IR, but a device link may have been made of it.
  std::vector<cuda::Arch> lto;
  bool has_unknown_kinds = false;
  /// The fatbin is a part from one of the toolkit's libraries, which has its own list and no gates.
  bool is_nvidias = false;

  void add(const cuda::Target& target, cuda::DriverNeed need);
  bool operator==(const Fatbin&) const = default;
};

/// Modules with kernels that have the same images, and of which the matrix says the same.
struct ModuleSet {
  Fatbin fatbin;
  std::vector<Fatbin> parts;  ///< For a device link, its inputs.
  Strings names;              ///< Their CUDA files where those are known, or else their own names.
  bool named_by_file = false;
  bool is_accounted_for = true;  ///< Each comes from a known compile, or from one of the toolkit's libraries.
  std::size_t size = 1;  ///< How many modules it has. A device link is one, with a name for each part.
  std::vector<binary::KernelCount> counts;      ///< For each of the fatbin's targets. Empty for a list.
  const config::FileArchs* declared = nullptr;  ///< Their own list, in place of the variant's.
  std::vector<const config::Acceptance*> acceptances;  ///< Those that name these modules.
  bool bare = false;  ///< PTX or cubins that the program may or may not hand to the driver as they are.

  /// Whether the matrix says that the program does without these modules on this GPU.
  bool is_excused_on(int gpu) const;
};

using ModuleSets = std::vector<ModuleSet>;

/// One file's modules, or those that a list would give.
struct Code {
  std::string path;  ///< Empty for a list.
  bool vendor = false;
  std::optional<Version> toolkit;  ///< As far as it is known.
  Os os = Os::linux_os;
  std::string cpu;          ///< Empty: any.
  ModuleSets required;      ///< A GPU must run every one.
  ModuleSets alternatives;  ///< Picked among at run time: a GPU must run one.
  /// Code that lies in the file as data, by its first kernel. Only the program knows which a GPU needs.
  std::vector<ModuleSets> loaded;
  /// Files of one group are picked among at run time, so that a GPU must run one. Empty: it is in none.
  std::string group;

  std::vector<const ModuleSet*> all_sets() const;
};

/// The need of an image that the request's toolkit and compression would make.
cuda::DriverNeed planned_need(const cuda::Target& target, const Request& request);

/// The result points into `request`.
Code code_of_list(const Request& request);
/// The device code of `file`, which must be a binary. The result points into `request`.
Code code_of_file(const InventoryFile& file, const Request& request);

/// The newest toolkit that the file shows any sign of. Its runtime sets the driver for every module.
std::optional<Version> toolkit_of(const binary::Binary& file);

/// Whether the file is one of NVIDIA's libraries, and not one that the project compiled.
bool is_vendor_library(const InventoryFile& file, const Request& request);

}  // namespace cuship::audit
