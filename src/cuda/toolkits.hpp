#pragma once

// What is known about each toolkit release without installing it. The facts are in data/toolkits.tsv.

#include <vector>

#include "base/version.hpp"
#include "cuda/arch.hpp"
#include "cuda/platform.hpp"

namespace cuship::cuda {

struct ToolkitFacts {
  Version version;  ///< Major and minor.
  Version ptx_isa;
  int linux_driver = 0;  ///< The driver branch released with it, which its PTX needs.
  int windows_driver = 0;
  int max_gcc = 0;
  int max_clang = 0;
  Arch default_target;
  std::vector<Arch> targets;

  int driver_on(Os os) const { return os == Os::windows ? windows_driver : linux_driver; }
};

/// Oldest first.
const std::vector<ToolkitFacts>& known_toolkits();
/// The row for this major and minor version. Null for a release that is not in the table.
const ToolkitFacts* find_toolkit_facts(const Version& version);

/// The oldest driver that runs native code from any release of this major version.
int major_version_driver(const Version& toolkit, Os os = Os::linux_os);

/// What a toolkit beyond the table needs is counted as one more than the newest known branch. No driver has
/// that number.
bool is_beyond_known_drivers(int driver);
/// "580", or "newer than 615"
std::string driver_text(int driver);

/// The oldest driver that reads zstd-compressed device code.
constexpr int zstd_driver = 550;

/// The oldest toolkit that NVIDIA's repository has for Ubuntu 22.04.
inline Version first_for_ubuntu_22() { return {{11, 7}}; }

/// The newest image of Ubuntu for which NVIDIA's repository has a toolkit before 12.5.
inline std::string ubuntu_image_for(const Version& toolkit) {
  return toolkit >= first_for_ubuntu_22() ? "ubuntu:22.04" : "ubuntu:20.04";
}

/// Whether the toolkit has -compress-mode, which is from 12.8 on. 12.6 takes the flag too, but its device
/// link then fails.
bool supports_compress_mode(const Version& toolkit);

}  // namespace cuship::cuda
