#pragma once

// The key of a whole compile by its text, for where no record of its lookups holds. It rests on what the real
// preprocessor prints in every pass and on the commands that the real driver would run, so it needs no theory
// of which files or variables could matter.

#include <set>

#include "launcher/compile_record.hpp"
#include "launcher/open_cache.hpp"

namespace cuship::launcher {

struct ObjectKey {
  std::optional<std::string> uncacheable_reason;  ///< If set, there is no key.
  /// An option in the commands that the driver would run, with which the key does not stand for the whole
  /// result.
  std::optional<std::string> uncacheable_option;
  CompileInputs inputs;
  std::set<std::string> texts;    ///< The digest of each pass's text.
  std::vector<FileState> states;  ///< Of each file that was read. They show a write even of the same bytes.
};

/// Preprocesses `line`, which also writes its dependency file. `base` has the compile's environment.
/// `folder_name` is what the output may record of the working folder.
ObjectKey take_object_key(OpenCache& cache, const compiler::CompileLine& line, const Command& base,
                          const std::string& folder_name);

/// Fills in the options and architectures, which tell a later build what to name as the cause of a miss.
void note_options(CompileInputs& inputs, const compiler::CompileLine& line);

}  // namespace cuship::launcher
