#pragma once

// The commands that nvcc gives cudafe++, cicc, ptxas and fatbinary, as `nvcc --dryrun` shows them. Nothing
// here touches the disk.

#include <string>

#include "base/text.hpp"

namespace cuship::compiler {

/// nvcc starts the names of its files in the folder for temporary files with this, and its process id.
inline constexpr std::string_view nvcc_temporary_prefix = "tmpxft_";

/// `word` without the folder and the process id, if it is the path of such a file.
std::string lasting_name(const std::string& word);

/// The arguments of one such command, without the program's name.
struct DeviceToolLine {
  Strings words;

  /// The word after the last `option`. Empty if there is none.
  std::string value_of(std::string_view option) const;
  /// The one file among the words that has this extension and is not the output.
  std::string input(std::string_view extension) const;
  /// The words, less each of `options` and the word after it.
  DeviceToolLine without(const Strings& options) const;
  DeviceToolLine replaced(const std::string& word, const std::string& by) const;

  /// Whether the files are named after nvcc's process, so that no later run has the same words.
  bool has_random_names() const;
  DeviceToolLine with_lasting_names() const;
  /// Whether the device code keeps the names and lines of its source.
  bool records_source_lines() const;
  /// The source's real path, or what overrides it.
  std::string source_path() const;
  /// The words, less the source's real path where a later option overrides it.
  Strings without_overridden_path() const;

  /// For cicc: the options that can change the PTX that it makes of one IR.
  Strings optimiser_options() const;
  /// For cicc: the command that stops before the optimiser, and writes the IR to `file`. nvcc runs the same
  /// for code=lto_NN. Asking for the IR beside the PTX would change the PTX.
  DeviceToolLine writing_ir(const std::string& file) const;

  /// For fatbinary: the files that it packs, and those that it writes.
  Strings fatbin_images() const;
  Strings fatbin_outputs() const;
};

}  // namespace cuship::compiler
