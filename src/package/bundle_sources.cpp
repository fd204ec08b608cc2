#include "package/bundle_sources.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/mapped_file.hpp"
#include "cuda/libraries.hpp"

namespace cuship::package {
namespace {

/// Links may cross folders, as conda's do. The release gets them side by side.
Strings link_chain(fs::path path, const fs::path& file) {
  const std::string last = to_text(file.filename());
  Strings names;
  for (; fs::is_symlink(path); path = path.parent_path() / fs::read_symlink(path)) {
    const std::string name = to_text(path.filename());
    if (name == last) break;
    if (!has(names, name)) names.push_back(name);
  }
  names.push_back(last);
  return names;
}

}  // namespace

LibrarySources::LibrarySources(const std::vector<fs::path>& folders, Os os) : os_(os) {
  for (const fs::path& folder : folders) {
    std::error_code ignored;  // A layout names folders that not every toolkit has.
    const std::size_t first = files_.size();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (cuda::find_library_file(to_text(entry.path().filename())) != nullptr &&
          entry.is_regular_file(ignored) && resolved(entry.path()).parent_path().filename() != "stubs") {
        files_.push_back(entry.path());
      }
    }
    std::sort(files_.begin() + static_cast<std::ptrdiff_t>(first), files_.end());
  }
}

std::optional<LibrarySource> LibrarySources::find(const std::string& name) const {
  for (const fs::path& path : files_) {
    const std::string found = to_text(path.filename());
    if (os_ == Os::windows && lower(found) == lower(name)) return LibrarySource{resolved(path), {found}};
    if (found == name) return LibrarySource{resolved(path), link_chain(path, resolved(path))};
  }
  return std::nullopt;
}

Strings LibrarySources::opened_by_name(const std::string& soname) const {
  Strings names;
  for (const fs::path& path : files_) {
    const std::string name = to_text(path.filename());
    if (!cuda::opens_by_name(soname, name)) continue;
    if (os_ == Os::windows) {
      if (lower(name).ends_with(".dll")) names.push_back(name);
    } else {
      names.push_back(read_library(path, MappedFile(path).bytes()).soname);
    }
  }
  return names;
}

binary::Binary read_library(const fs::path& file, std::string_view bytes) {
  std::string reason = "it is not a shared library";
  try {
    auto library = binary::read_binary(bytes, {.depth = binary::Depth::headers});
    if (library && library->role == binary::Role::shared_library) return std::move(*library);
  } catch (const Error& error) {
    if (error.failure() != Failure::input) throw;
    reason = error.what();
  }
  throw Error(Failure::input, "cannot be bundled: " + reason, "install the toolkit again", {to_text(file)});
}

}  // namespace cuship::package
