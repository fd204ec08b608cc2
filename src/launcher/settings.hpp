#pragma once

// What a build tells its `cuship launch` processes, through a file in its workspace.

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "cache/store.hpp"
#include "compiler/compile_line.hpp"

namespace cuship::launcher {

/// The shard of each of a file's architectures, in the order of its passes. Most files have one for all.
using Owners = std::vector<int>;

/// What one shard compiles of the files that its build tool asks for.
struct ShardShare {
  int index = 1;  ///< From 1.
  int count = 1;
  /// By the absolute path of the object or, for one that has a new name for each Python, of its source.
  std::map<std::string, Owners> objects;
  /// For the other objects, by the source's file name. Its folders may be temporary.
  std::map<std::string, Owners> sources;
  /// The build tool asks for every file. A CUDA file that is not listed then goes by a hash of its name.
  bool meets_every_file = false;
  bool shares_cpp = true;

  static auto fields(auto& self) {
    return std::tie(self.index, self.count, self.objects, self.sources, self.meets_every_file,
                    self.shares_cpp);
  }
};

struct LauncherSettings {
  fs::path workspace;
  fs::path cuship;      ///< This program.
  std::string project;  ///< Its name, which keeps its CUDA modules apart from those of other projects.
  /// With `cuship exec`, the user's folder. Outputs then name their real folders, as they would without
  /// cuship.
  std::optional<fs::path> in_place;
  std::vector<compiler::PathAlias> aliases;  ///< Each alias is an absolute path inside the workspace.
  std::string toolkit_root;
  int compiles_at_once = 1;
  int nvcc_threads = 1;              ///< Only for an nvcc that the launcher cannot stand inside.
  std::string stray_flag;            ///< To take out of NVCC_PREPEND_FLAGS; see monitor::Interception.
  Strings forced_archs;              ///< -gencode flags that replace each command's own. Empty: they stay.
  Strings default_archs;             ///< -gencode flags for a command that has none.
  std::string forced_host_compiler;  ///< It replaces an nvcc command's own -ccbin. Empty: that stays.
  std::string default_compression;   ///< The mode for a command that chooses none. Empty: nvcc's own.
  std::optional<cache::StoreSettings> store;  ///< Unset: compile without a cache.
  fs::path ccache;   ///< It takes some compiles that cuship cannot key. Empty: they are not cached.
  fs::path watcher;  ///< The library of launcher/watcher/watch_log.hpp. Empty: nothing is watched.
  bool fingerprint = true;
  bool user_disabled_ccache = false;  ///< CCACHE_DISABLE was set before cuship set it.
  std::optional<ShardShare> share;
  int python_index = 0;  ///< Counts the Pythons that were built for before this one.

  static auto fields(auto& self) {
    return std::tie(self.workspace, self.cuship, self.project, self.in_place, self.aliases, self.toolkit_root,
                    self.compiles_at_once, self.nvcc_threads, self.stray_flag, self.forced_archs,
                    self.default_archs, self.forced_host_compiler, self.default_compression, self.store,
                    self.ccache, self.watcher, self.fingerprint, self.user_disabled_ccache, self.share,
                    self.python_index);
  }

  fs::path memos() const { return workspace / "memos"; }
  fs::path module_names() const { return workspace / "module-names"; }
  fs::path records() const { return workspace / "records"; }
  /// If a build makes this folder, each compile also leaves a record there when its compiler starts.
  fs::path begun() const { return workspace / "begun"; }
  /// It exists once a shard has left a file to another, and has a subfolder for CUDA and one for the rest.
  fs::path placeholders() const { return workspace / "placeholders"; }
  /// The records of the compiles that a shard has left to others.
  fs::path records_of_others() const { return placeholders() / "records"; }
  /// See package_aliases().
  fs::path package_links() const { return workspace / "wheel" / "packages"; }
  /// A script that a command finds as nvcc, and that starts the launcher for the real one.
  fs::path nvcc_shim() const { return workspace / "toolkit" / "bin" / "nvcc"; }
  fs::path slots() const { return workspace / "slots"; }
  /// See nvcc_with_stand_ins().
  fs::path inside_nvcc() const { return workspace / "inside"; }
};

inline void write_launcher_settings(const fs::path& file, const LauncherSettings& settings) {
  write_file(file, to_bytes(settings));
}

inline LauncherSettings read_launcher_settings(const fs::path& file) {
  return from_bytes<LauncherSettings>(read_file(file));
}

}  // namespace cuship::launcher
