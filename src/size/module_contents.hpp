#pragma once

// The kernels of one module, in each of its images.

#include <deque>
#include <string>
#include <vector>

#include "binary/functions.hpp"
#include "binary/unpacker.hpp"

namespace cuship::size {

struct ModuleContents {
  /// A kernel, or an instance of a template.
  struct Instance {
    std::string symbol;
    std::string kernel;  ///< Its name without template arguments, such as ns::scale.
  };

  /// An instance in one image.
  struct Code {
    std::size_t instance = 0;
    std::uint64_t stored_bytes = 0;  ///< Its share of what the image takes.
    std::uint64_t code_bytes = 0;
    std::size_t code_hash = 0;
    std::size_t settings_hash = 0;
  };

  struct Image {
    bool is_open = false;     ///< False for an unknown kind, and for an image past the limit.
    std::vector<Code> codes;  ///< By instance.
    std::size_t variables_hash = 0;

    /// Null if the image lacks that instance.
    const Code* find(std::size_t instance) const;
  };

  std::deque<Instance> instances;
  std::vector<Image> images;  ///< One for each of the module's.
  std::string source;         ///< Its CUDA file, if the module itself names that.
};

/// Unpacks each image in turn. `file` is the one that the module was read from. Throws an input error if an
/// image is corrupt.
ModuleContents contents_of(const binary::Module& module, std::string_view file, binary::Unpacker& unpacker);

}  // namespace cuship::size
