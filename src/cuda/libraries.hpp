#pragma once

// Looking things up in the table of NVIDIA's libraries.

#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "cuda/library_table.hpp"

namespace cuship::cuda {

/// The libraries that a variant can name in `cuda-libraries`.
std::vector<Library> installable_libraries();
Strings library_names();

/// One of those. It takes "cuBLAS" and "libcublas" too. Null for an unknown name.
const Library* library_named(std::string_view name);
/// As library_named(), but throws an input error for an unknown name.
const Library& find_library(std::string_view name);
/// Whether `name` is one of those, and no part of NVIDIA's own toolkit.
bool is_separate_library(std::string_view name);

/// The one that a linker knows as `name`: nvidia-ml, cublasLt, nppig or cufft_static. Null for any other.
const Library* library_linked_as(std::string_view name);

/// The one whose main header a compiler's message names, as in "fatal error: nvml.h: No such file". Null if
/// there is none.
const Library* library_of_header_in(std::string_view text);

/// One of a library's files.
struct LibraryFile {
  const Library* library = nullptr;
  std::string stem;  ///< "cublasLt", or a glob such as "cudnn_*".
  bool is_redistributable = false;
  std::string opens;  ///< A glob for the stems of what it opens at run time, and needs.

  bool is_drivers() const { return library->origin == Library::Origin::driver; }
};

/// Takes a file name or a soname, in its Linux or Windows spelling. Null for anyone else's library.
const LibraryFile* find_library_file(std::string_view name);

/// Whether NVIDIA's library `soname` opens the library `name` at run time, and cannot do without it.
bool opens_by_name(std::string_view soname, std::string_view name);

/// Whether `name` is libcuda, nvcuda.dll, NVML or another library that the driver installs.
bool is_driver_library(std::string_view name);

/// Globs for the sonames of the driver's libraries and, with `all`, of all the others.
Strings library_globs(bool all);

}  // namespace cuship::cuda
