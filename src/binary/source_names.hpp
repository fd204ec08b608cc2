#pragma once

// The traces of a CUDA file's name that nvcc leaves in a binary.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace cuship::binary {

/// The CUDA file of each container, by its offset, as the symbols of a linked ELF file give it. Empty for a
/// stripped file, and for other formats.
std::map<std::uint64_t, std::string> source_names_in_symbol_table(std::string_view file);

/// The CUDA file that nvcc names in the symbol of a kernel of an anonymous namespace. Empty for other
/// kernels.
std::string source_name_in_symbol(std::string_view symbol);

}  // namespace cuship::binary
