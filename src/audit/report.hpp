#pragma once

// The result of an audit, as plain data.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audit/gates.hpp"
#include "audit/loadability.hpp"
#include "base/finding.hpp"
#include "base/version.hpp"
#include "cuda/arch.hpp"
#include "cuda/driver.hpp"

namespace cuship::audit {

/// Best first.
enum class Status { native, jit, none };
std::string_view to_string(Status status);

/// What one GPU runs. Of several modules, it has the worst status and the oldest code.
struct Verdict {
  int gpu = 0;  ///< 86 for 8.6.
  bool promised = false;
  Status status = Status::none;
  std::optional<cuda::Target> image;  ///< With status none, set only if the driver is what stops it.
  cuda::DriverNeed need;              ///< The most that any module needs.
  bool degraded = false;
  std::size_t modules_without_code = 0;
};

/// The device code of one kind and architecture.
struct ImageSize {
  std::string image;  ///< "sm_86"
  std::size_t count = 0;
  std::uint64_t bytes = 0;  ///< As stored.
  std::uint64_t unpacked_bytes = 0;
};

struct FileReport {
  std::string path;
  std::uint64_t bytes = 0;
  bool vendor = false;      ///< One of NVIDIA's libraries.
  bool dispatches = false;  ///< It picks kernels at run time, so one module that suits a GPU is enough.
  std::size_t modules = 0;  ///< Those that were judged.
  std::size_t ignored_modules = 0;  ///< Without kernels, parts of a device link, or data in NVIDIA's library.
  std::vector<ImageSize> images;
  std::vector<Verdict> gpus;
};

struct Suggestion {
  cuda::ArchList archs;
  std::vector<int> unserved;         ///< GPUs that no list can serve with this toolkit and driver.
  std::vector<int> degraded;         ///< GPUs that cross a gate with any list.
  std::vector<cuda::Target> unused;  ///< Of the audited list: what none of the GPUs runs.
};

struct Report {
  std::string name;  ///< A variant, or what was audited.
  std::optional<Version> cuda;
  cuda::ArchList archs;  ///< What was asked for, if that is known.
  std::optional<int> driver;
  std::vector<Verdict> gpus;      ///< Oldest first. Empty for a variant without CUDA.
  std::vector<FileReport> files;  ///< Those with device code.
  std::vector<ImageSize> images;  ///< Over all files but NVIDIA's, unless there are no others.
  std::vector<Gate> gates;
  bool gates_searched = false;
  std::optional<Floor> glibc;
  std::optional<Floor> libstdcxx;
  std::optional<Suggestion> suggestion;
  bool complete = true;  ///< False: something could not be read, so the rows prove nothing.
  Findings findings;
};

}  // namespace cuship::audit
