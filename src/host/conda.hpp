#pragma once

// Installs from conda-forge into cuship's cache, through micromamba, mamba or conda.

#include <functional>
#include <optional>
#include <string_view>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace cuship::host {

using InstallLog = std::function<void(std::string_view)>;

struct CondaEnvironment {
  std::string what;  ///< For messages: "the toolkit".
  std::string name;  ///< Of its folder.
  Strings packages;
  std::string advice;                           ///< Added to the fix when the installer fails.
  std::function<bool()> is_installed;           ///< Unset: whether installed_prefix() finds it.
  std::function<void(const fs::path&)> finish;  ///< Checks or completes the new folder. It may be unset.
};

/// A folder of the cache that some installer fills.
struct Installation {
  std::string name;
  std::function<bool()> is_installed;  ///< Unset: whether installed_prefix() finds it.
  /// Makes `prefix`, which does not exist yet. `downloads` is an empty folder that goes afterwards.
  std::function<void(const fs::path& prefix, const fs::path& downloads)> install;
  Strings packages;  ///< They are written to the file that marks it as whole.
};

/// Does nothing if it is installed. Safe against other processes and interruption: an installation is found
/// whole or not at all.
void install_in_cache(const Installation& installation, const InstallLog& log);

/// The same, with conda's installer.
void install_from_conda_forge(const CondaEnvironment& environment, const InstallLog& log);

/// Runs an installer, and tells `log` each line that starts with `progress`. If it fails, returns its last
/// lines.
std::optional<std::string> run_installer(const Command& command, std::string_view progress,
                                         const InstallLog& log);

/// The folder of the whole environment of this name, if the cache has it.
std::optional<fs::path> installed_prefix(const std::string& name);

std::optional<fs::path> find_installer();

}  // namespace cuship::host
