#pragma once

// A finished compile as the store keeps it: in a record of its lookups, or under its key by text.

#include "base/process.hpp"
#include "launcher/compile_record.hpp"
#include "launcher/open_cache.hpp"

namespace cuship::launcher {

struct StoredCompile {
  static constexpr std::string_view type = "compile 1";

  std::string output;
  std::string errors;
  std::string object;  ///< The key of a blob.
  std::map<std::string, std::string>
      other_files;       ///< Such as the dependency file: their bytes, by their paths.
  Strings archs;         ///< As DeviceCode names them.
  Strings entries;       ///< The names of its steps' entries.
  CompileInputs inputs;  ///< Less the files, which the record has.

  static auto fields(auto& self) {
    return std::tie(self.output, self.errors, self.object, self.other_files, self.archs, self.entries,
                    self.inputs);
  }
};

/// Whether a hit may write `file`: it is the object's usual dependency file, or the command names it. An
/// entry from another machine can then write nowhere else.
bool is_output_of(const compiler::CompileLine& line, const std::string& file);

/// Writes the compile's files, and notes a hit in `record`. Nothing if the store lacks the object.
std::optional<ProcessResult> restore(const StoredCompile& stored, const compiler::CompileLine& line,
                                     cache::Store& store, CompileRecord& record);

}  // namespace cuship::launcher
