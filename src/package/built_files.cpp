#include "package/built_files.hpp"

#include <set>

#include "base/interrupt.hpp"
#include "base/mapped_file.hpp"
#include "base/sha256.hpp"
#include "binary/ar.hpp"

namespace cuship::package {
namespace {

/// Everything in the build folder, and what Ninja's log says that it has written elsewhere.
std::set<fs::path> outputs_of_build(const plan::Workspace& workspace) {
  std::set<fs::path> files;
  walk_folder(workspace.build(), [&](const fs::directory_entry& entry) {
    const std::string name = to_text(files.insert(entry.path()).first->filename());
    return name != "CMakeFiles" && (!name.starts_with('.') || name == ".libs");  // Libtool builds there.
  });
  if (fs::exists(workspace.copy_date())) return files;  // A command's log may be a copy of an old one.
  const fs::path log = workspace.build() / ".ninja_log";
  if (!fs::exists(log)) return files;
  for (const std::string& line : split(read_file(log), "\n")) {
    const Strings fields = split_exactly(line, '\t');  // Start, end, time, output and hash.
    const fs::path file =
        (workspace.build() / to_path(fields.size() == 5 ? fields[3] : "")).lexically_normal();
    if (!is_within(file, workspace.root)) files.insert(file);
  }
  return files;
}

/// Files, and links to a file beside them, that the build wrote.
std::set<fs::path> written_files(const plan::Workspace& workspace, const std::string& pattern) {
  std::set<fs::path> files = outputs_of_build(workspace);
  std::erase_if(files, [&](const fs::path& path) {
    std::error_code dangling;
    return !glob_match(pattern, to_text(path.filename())) || !fs::is_regular_file(path, dangling) ||
           is_copied_binary(workspace, path) ||
           (fs::is_symlink(path) && fs::read_symlink(path).has_parent_path());
  });
  return files;
}

/// Nothing for an object, a thin archive, which only names objects, or a file that is no binary.
std::optional<binary::Binary> binary_in(const fs::path& file, Findings& unreadable) {
  if (file.extension() == ".o" || file.extension() == ".obj") return std::nullopt;
  const MappedFile mapped(file);
  if (mapped.bytes().starts_with(binary::thin_ar_magic)) return std::nullopt;
  try {
    return binary::read_binary(mapped.bytes(), {.depth = binary::Depth::headers});
  } catch (const Error& error) {
    if (error.failure() != Failure::input) throw;
    unreadable.push_back({"unreadable",
                          "the build made a binary that cannot be read: " + error.findings().front().message,
                          "fix the step that writes it, or narrow `built` so that it does not match",
                          {to_text(file)}});
    return std::nullopt;
  }
}

}  // namespace

bool is_copied_binary(const plan::Workspace& workspace, const fs::path& file) {
  std::error_code absent;
  const fs::file_time_type date = fs::last_write_time(workspace.copy_date(), absent);
  return !absent && fs::last_write_time(file, absent) == date;
}

std::vector<BuiltFile> find_built_files(const plan::Workspace& workspace, const std::string& pattern,
                                        Findings& unreadable) {
  std::vector<BuiltFile> loadable;
  std::vector<BuiltFile> static_libraries;
  for (const fs::path& file : written_files(workspace, pattern)) {
    throw_if_interrupted();
    const auto contents = binary_in(file, unreadable);
    if (!contents || contents->role == binary::Role::object) continue;
    if (contents->role == binary::Role::device_code && contents->format != binary::Format::fatbin) continue;
    const bool is_static = contents->role == binary::Role::static_library;
    std::vector<BuiltFile>& found = is_static ? static_libraries : loadable;
    const auto is_twin = [&](const BuiltFile& other) {
      return other.path.filename() == file.filename() && sha256_file(other.path) == sha256_file(file);
    };
    // A program looks for its DLLs and fatbins beside itself.
    const bool in_bin =
        !is_static && (contents->role != binary::Role::shared_library || contents->os == Os::windows);
    if (std::none_of(found.begin(), found.end(), is_twin))
      found.push_back({file, in_bin ? "bin" : "lib", *contents});
  }
  return loadable.empty() ? static_libraries : loadable;
}

}  // namespace cuship::package
