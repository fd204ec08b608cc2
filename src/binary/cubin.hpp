#pragma once

// What a cubin or a PTX text says about itself.
//
// A cubin is an ELF file for machine 190. Up to ABI version 7, its flags hold the architecture in bits 0 to
// 7, the `a` suffix in bit 11 and the source architecture in bits 16 to 23. From version 8 the architecture
// is in bits 8 to 15, and the source is the second u16 of a note of type 1000 from "NVIDIA Corp".

#include <optional>
#include <string>
#include <string_view>

#include "binary/module.hpp"

namespace cuship::binary {

inline constexpr std::size_t longest_kernel_symbol = 4096;

/// Whether `head` starts an ELF file of device code.
bool is_cubin(std::string_view head);

/// The architecture that a cubin was compiled from, read from as much of it as `start` holds. Nothing if that
/// is too little, or the cubin does not say.
std::optional<int> cubin_source_arch(std::string_view start);

/// Likewise the toolkit's release: the ELF version field up to ABI version 7, then the note's third u16.
std::optional<Version> cubin_toolkit(std::string_view start);

/// The length of the cubin that `start` begins with. Its tables come last.
std::uint64_t cubin_size(std::string_view start);

/// The image of a cubin that lies outside any container. Such a file cannot show an `f` suffix, which changes
/// nothing about where it runs.
Image describe_cubin(std::string_view bytes);

/// Takes the first record off `list`, which is a .nv.compat or a .nv.info. Empty if none is left. A record is
/// a u8 format, a u8 attribute and a u16 value; in format 4 the value is the length of what follows.
std::string_view take_attribute(std::string_view& list);

/// The symbols of the first `most` kernels. Throws an input error if the cubin is corrupt.
std::vector<std::string_view> cubin_kernels(std::string_view bytes, std::size_t most);
std::vector<std::string_view> ptx_kernels(std::string_view text, std::size_t most);

/// "ns::scale" for _ZN2ns5scaleIfEEvPT_. A symbol that it cannot shorten comes back as it is.
std::string kernel_name(std::string_view symbol);

}  // namespace cuship::binary
