#pragma once

// One side of a comparison, the same whether it comes from a manifest or from the files themselves.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "audit/report.hpp"
#include "base/amounts.hpp"
#include "base/files.hpp"

namespace cuship::manifest {

struct GpuSupport {
  audit::Status status = audit::Status::none;
  std::string image;  ///< "sm_86"
  int cuda_arch = 0;
  int min_driver = 0;  ///< 0: not known.

  bool runs() const { return status == audit::Status::native || status == audit::Status::jit; }
  bool operator==(const GpuSupport&) const = default;
};

struct Snapshot {
  std::string name;
  bool lone_file = false;
  std::map<int, GpuSupport> gpus;  ///< Empty for a release without CUDA.
  std::optional<Version> glibc;
  std::optional<Version> libstdcxx;
  std::optional<std::uint64_t> archive_bytes;  ///< Of a manifest, its first archive's.
  Amounts files;
  Amounts images;
  Amounts phases;                          ///< Only a manifest has them.
  Strings file_digests;                    ///< The SHA-256 of each of `files`.
  std::set<std::string> nvidia_libraries;  ///< The stems of those that it bundles, and that hold device code.
  std::map<int, GpuSupport> own_gpus;      ///< `gpus` as they would be without them.
};

/// Reads a manifest, or audits a binary, a folder or an archive, for the known GPUs and for `gpus`. Throws an
/// input error if any part of it cannot be read, since what was not read cannot be shown to be unchanged.
Snapshot take_snapshot(const fs::path& path, const std::vector<int>& gpus = {});

}  // namespace cuship::manifest
