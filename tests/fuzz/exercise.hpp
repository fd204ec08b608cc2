#pragma once

// What must hold for any bytes at all. The fuzzers and the seeded tests share it.

#include <stdexcept>
#include <string_view>

#include "base/error.hpp"
#include "binary/binary.hpp"
#include "binary/fatbin.hpp"
#include "binary/functions.hpp"
#include "binary/source_names.hpp"

namespace cuship::test {

inline void require(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

inline void check_invariants(const binary::Binary& file, std::string_view bytes) {
  std::uint64_t end = 0;
  for (const binary::Module& module : file.modules) {
    require(module.offset >= end, "modules overlap or are out of order");
    end = module.offset;
    for (const binary::Image& image : module.images) end += image.stored_bytes;
    require(end <= bytes.size(), "a module ends outside the file");
    for (const std::size_t part : module.parts) {
      require(file.modules.at(part).linkage == binary::Linkage::relocatable, "a part is not relocatable");
    }
  }
}

/// Reads what `cuship size` does of the images that are not compressed.
inline void read_functions(const binary::Binary& file, std::string_view bytes) {
  try {
    binary::source_names_in_symbol_table(bytes);
    for (const binary::Module& module : file.modules) {
      for (const std::string_view entry : binary::entries_of(module, bytes)) {
        const std::size_t cubin = entry.find("\177ELF");
        const binary::ImageContents contents =
            cubin < 256 ? binary::cubin_contents(entry.substr(cubin)) : binary::ptx_contents(entry);
        for (const binary::Function& function : contents.functions)
          binary::source_name_in_symbol(function.symbol);
      }
    }
  } catch (const Error& error) {
    require(error.failure() == Failure::input, "bad input was blamed on the system");
  }
}

/// Whether `bytes` read as a binary with no problem. Anything but an input error escapes.
inline bool reads_cleanly(std::string_view bytes) {
  try {
    const auto file = binary::read_binary(bytes, {.depth = binary::Depth::full});
    if (!file) return false;
    require(binary::may_be_binary(bytes.substr(0, binary::sniff_size)), "a scan would pass over this binary");
    check_invariants(*file, bytes);
    read_functions(*file, bytes);
    return file->problems.empty();
  } catch (const Error& error) {
    require(error.failure() == Failure::input, "bad input was blamed on the system");
    return false;
  }
}

}  // namespace cuship::test
