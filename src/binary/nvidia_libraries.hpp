#pragma once

// NVIDIA's libraries, known by file name or soname in their Linux and Windows spellings.

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace cuship::binary {

struct NvidiaLibrary {
  enum class Terms {
    redistributable,  ///< Its licence lets an application ship it.
    toolkit_only,     ///< Part of the toolkit, and not on the licence's list.
    driver,           ///< Belongs to the installed driver.
  };

  std::string_view stem;  ///< "cublasLt", or a glob such as "cudnn_*".
  Terms terms = Terms::redistributable;
  std::string_view licence;        ///< An SPDX identifier, or else the agreement's name.
  std::string_view loads_by_name;  ///< A glob for the stems of what it opens at run time, and needs.
};

/// "cublaslt" for libcublasLt.so.13, libcublasLt-1a2b3c4d.so.13, libcublasLt_static.a and cublasLt64_13.dll.
/// Folders are dropped. Empty if `name` is not spelled like a library.
std::string library_stem(std::string_view name);

/// Null for anyone else's library.
const NvidiaLibrary* find_nvidia_library(std::string_view name);

/// Whether NVIDIA's library `soname` opens the library `name` at run time, and cannot do without it.
bool opens_by_name(std::string_view soname, std::string_view name);

/// libcuda, nvcuda.dll, NVML and the rest of what the driver installs.
bool is_driver_library(std::string_view name);

}  // namespace cuship::binary
