#pragma once

// The optional parts of a toolkit, which a variant names in `cuda-libraries`.

#include <string_view>

#include "base/text.hpp"
#include "host/toolkit.hpp"

namespace cuship::host {

struct Library {
  std::string_view name;
  std::string_view header;
  std::string_view packages;  ///< On conda-forge, separated by spaces.
};

/// Those that are no part of NVIDIA's own toolkit, so that projects search for them apart.
inline constexpr const char* separate_libraries[] = {"cudnn", "nccl"};

Strings library_names();
/// Takes "cuBLAS" and "libcublas" too. Throws an input error for an unknown name.
const Library& find_library(std::string_view name);

/// The library whose main header a compiler's message names, as in "fatal error: nvml.h: No such file". Null
/// if there is none.
const Library* library_of_header_in(std::string_view text);

/// Those of `libraries` whose header `toolkit` lacks. Throws as find_library() does.
Strings missing_libraries(const Toolkit& toolkit, const Strings& libraries);
/// Passes over unknown names: the toolkit may well have a library that cuship cannot install.
bool has_libraries(const Toolkit& toolkit, const Strings& libraries);

}  // namespace cuship::host
