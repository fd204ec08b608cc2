#pragma once

// The parts of a library's file name or soname, in its Linux and Windows spellings.

#include <string>
#include <string_view>

namespace cuship {

struct LibraryName {
  enum class Kind { none, shared_object, dll, archive };

  /// Any folders in `path` are dropped.
  explicit LibraryName(std::string_view path);

  Kind kind = Kind::none;
  /// In lower case: "cublaslt" for libcublasLt.so.13, libcublasLt-1a2b3c4d.so.13, libcublasLt_static.a and
  /// cublasLt64_13.dll. Empty for a shared object or a .a file whose name does not start with "lib".
  std::string stem;
  /// "13.0.2" for libcublas.so.13.0.2, and "130_0" for nvrtc64_130_0.dll.
  std::string version;

  /// 13 for libcudart.so.13, cudart64_13.dll and nvrtc64_130_0.dll. 0 if the name has no such number.
  int major_version() const;
  /// Whether this is a shared object with nothing but numbers, if anything, after ".so".
  bool is_plain_shared_object() const;
};

/// "lib/libx.so" for lib/libx.so.1.2. Any other kind of name comes back as it is.
std::string without_so_version(std::string_view path);

}  // namespace cuship
