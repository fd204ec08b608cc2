#pragma once

// Which bytes of an unpacked image belong to which kernel.

#include <cstdint>
#include <string_view>
#include <vector>

namespace cuship::binary {

/// A kernel or, in relocatable code, a device function.
struct Function {
  std::string_view symbol;
  std::uint64_t bytes = 0;       ///< With its name and its tables.
  std::uint64_t code_bytes = 0;  ///< Its machine code, or its PTX.
  std::size_t code_hash = 0;
  /// Of whatever else decides how it runs: its constants, its shared memory and its launch bounds.
  std::size_t settings_hash = 0;
};

struct ImageContents {
  std::vector<Function> functions;
  std::size_t variables_hash = 0;  ///< Of the constant and global variables of a cubin.
};

/// The results point into the image. Throws an input error if the cubin is corrupt.
ImageContents cubin_contents(std::string_view bytes);
/// A kernel's text reaches as far as the next kernel.
ImageContents ptx_contents(std::string_view text);

}  // namespace cuship::binary
