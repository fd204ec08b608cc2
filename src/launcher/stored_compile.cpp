#include "launcher/stored_compile.hpp"

#include "launcher/compiler_identity.hpp"

namespace cuship::launcher {

bool is_output_of(const compiler::CompileLine& line, const std::string& file) {
  if (file == line.source) return false;
  return to_path(file) == to_path(line.output).replace_extension(".d") ||
         has(possible_file_names(line.argv), file) || has(line.argv, "-MF" + file);
}

std::optional<ProcessResult> restore(const StoredCompile& stored, const compiler::CompileLine& line,
                                     cache::Store& store, CompileRecord& record) {
  // Where a folder is missing, the compiler must get to say so.
  const auto has_folder = [](const std::string& file) {
    return file_state(to_text(to_path(file).parent_path() / ".")).kind == FileState::Kind::folder;
  };
  const auto is_allowed = [&](const auto& file) {
    return is_output_of(line, file.first) && has_folder(file.first);
  };
  const auto object = store.get<cache::Blob>(stored.object);
  if (!object || !has_folder(line.output) || !std::ranges::all_of(stored.other_files, is_allowed))
    return std::nullopt;
  write_file(to_path(line.output), object->bytes);
  for (const auto& [path, bytes] : stored.other_files) write_named_file(to_path(path), bytes);
  // The next edit will need this object's kernels, however long the object itself has served.
  for (const std::string& name : stored.entries) store.touch(name);
  record.result = CacheResult::hit;
  record.device.reused = stored.archs;
  return ProcessResult{.output = stored.output, .errors = stored.errors};
}

}  // namespace cuship::launcher
