#include "cuda/libraries.hpp"

#include "base/error.hpp"
#include "base/library_name.hpp"

namespace cuship::cuda {
namespace {

std::vector<LibraryFile> list_library_files() {
  std::vector<LibraryFile> files;
  for (const Library& library : library_table) {
    for (const std::string& stem : split(library.files, " ")) {
      LibraryFile& file = files.emplace_back(LibraryFile{&library, stem, true});
      for (const std::string& pair : split(library.opens, " ")) {
        if (pair.starts_with(stem + "=")) file.opens = pair.substr(stem.size() + 1);
      }
    }
    for (const std::string& stem : split(library.unlisted_files, " ")) files.push_back({&library, stem});
  }
  return files;
}

const std::vector<LibraryFile>& library_files() {
  static const std::vector<LibraryFile> files = list_library_files();
  return files;
}

}  // namespace

std::vector<Library> installable_libraries() {
  std::vector<Library> libraries;
  std::ranges::copy_if(library_table, std::back_inserter(libraries),
                       [](const Library& library) { return !library.header.empty(); });
  return libraries;
}

Strings library_names() {
  Strings names;
  for (const Library& library : installable_libraries()) names.emplace_back(library.name);
  return names;
}

const Library* library_named(std::string_view name) {
  std::string key = lower(name);
  if (key.starts_with("lib")) key.erase(0, 3);
  if (key == "cublaslt") key = "cublas";
  for (const Library& library : library_table) {
    if (library.name == key && !library.header.empty()) return &library;
  }
  return nullptr;
}

bool is_separate_library(std::string_view name) {
  const Library* library = library_named(name);
  return library != nullptr && library->origin == Library::Origin::separate;
}

const Library* library_linked_as(std::string_view name) {
  if (name.starts_with("npp")) return library_named("npp");
  return library_named(name == "nvidia-ml" ? "nvml" : name.substr(0, name.find('_')));
}

const Library& find_library(std::string_view name) {
  if (const Library* library = library_named(name)) return *library;
  const auto guess = closest(lower(name), library_names());
  throw Error(Failure::input, "'" + std::string(name) + "' is not a CUDA library that cuship knows",
              guess ? "did you mean '" + *guess + "'?" : "use one of: " + join(library_names(), ", "));
}

const Library* library_of_header_in(std::string_view text) {
  for (const Library& library : library_table) {
    if (!library.header.empty() && contains(text, " " + std::string(library.header) + ":")) return &library;
  }
  return nullptr;
}

const LibraryFile* find_library_file(std::string_view name) {
  const std::string stem = LibraryName(name).stem;
  for (const LibraryFile& file : library_files()) {
    if (glob_match(lower(file.stem), stem)) return &file;
  }
  return nullptr;
}

bool opens_by_name(std::string_view soname, std::string_view name) {
  const LibraryFile* file = find_library_file(soname);
  const LibraryName opened(name);
  return file != nullptr && !file->opens.empty() && glob_match(file->opens, opened.stem) &&
         (opened.kind == LibraryName::Kind::dll ||
          opened.major_version() == LibraryName(soname).major_version());
}

bool is_driver_library(std::string_view name) {
  const LibraryFile* file = find_library_file(name);
  // An import library only says how to call the driver.
  return file != nullptr && file->is_drivers() && LibraryName(name).kind != LibraryName::Kind::archive;
}

Strings library_globs(bool all) {
  Strings globs;
  for (const LibraryFile& file : library_files()) {
    if (all || file.is_drivers()) globs.push_back("lib" + file.stem + ".so*");
  }
  return globs;
}

}  // namespace cuship::cuda
