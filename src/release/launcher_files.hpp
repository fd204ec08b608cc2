#pragma once

// The files through which a build and its `cuship launch` processes talk: settings down, records up.

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/version.hpp"
#include "release/compile_line.hpp"
#include "release/header_survey.hpp"

namespace cuship::release {

struct LauncherSettings {
  fs::path workspace;
  std::vector<PathAlias> aliases;  ///< Each alias is an absolute path inside the workspace.
  std::string toolkit_root;
  Version toolkit;
  int nvcc_threads = 1;
  std::string stray_flag;  ///< To take out of NVCC_PREPEND_FLAGS; see StrayCompiles.
  Strings forced_archs;    ///< -gencode flags that replace each command's own. Empty: they stay.
  std::string ccache;      ///< Empty: compile without it.
  fs::path cache_folder;
  std::uint64_t cache_size = 0;
  HeaderSurvey survey;

  fs::path identities() const { return workspace / "compilers"; }
  fs::path records() const { return workspace / "records"; }
  fs::path ccache_config() const { return workspace / "ccache.conf"; }
};

/// The remote storage's URL reaches the launcher in this variable, so that no file holds its password.
inline constexpr const char* remote_cache_variable = "CUSHIP_REMOTE_CACHE";

/// Also writes ccache's configuration.
void write_launcher_settings(const fs::path& file, const LauncherSettings& settings);
LauncherSettings read_launcher_settings(const fs::path& file);

enum class CacheResult { hit, miss, uncached };

struct CompileRecord {
  Strings argv;  ///< As the build gave it, but for nvcc's option files and forced architectures.
  fs::path folder;
  std::string source;
  std::string output;
  bool cuda = false;
  CacheResult result = CacheResult::uncached;
  std::string why_uncached;
  bool remote_failed = false;
  int exit_code = 0;
  double seconds = 0;
  std::uint64_t memory = 0;
};

/// Replaces an earlier record of the same command.
void write_record(const fs::path& folder, const CompileRecord& record);
std::vector<CompileRecord> read_records(const fs::path& folder);

}  // namespace cuship::release
