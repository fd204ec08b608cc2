#pragma once

// Fatbin containers. NVIDIA does not publish the format; this is what nvcc 12.0 to 13.3 writes.
//
// Container: u32 magic 0xBA55ED50, u16 version 1, u16 header size 16, u64 size of the entries that follow.
// Entry, with its payload straight after its header:
//    0 u16 kind (1 PTX, 2 cubin, 8 LTO IR)     28 u32 architecture
//    4 u32 header size, which varies           32 u32 offset and u32 length of a name
//    8 u64 payload size, padded                40 u64 flags
//   16 u32 compressed size, or 0               56 u64 uncompressed size, or 0
//   24 u16 minor and u16 major version

#include <cstdint>
#include <string_view>
#include <vector>

#include "binary/module.hpp"

namespace cuship::binary {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
inline constexpr std::uint64_t container_header_size = 16;

/// A module as its headers give it, with the bytes that were not yet looked into.
struct Container {
  Module module;
  std::vector<std::string_view> payloads;  ///< One for each image.
  std::uint64_t size = 0;
};

/// The containers that fill `length` bytes of `file` from `offset`, with nothing but zeros between them.
/// Throws an input error on anything else.
std::vector<Container> read_containers(std::string_view file, std::uint64_t offset, std::uint64_t length);

/// The header of a container whose entries take `entry_bytes`.
std::string container_header(std::uint64_t entry_bytes);

/// The bytes of each image of `module`, with its header. `file` is the one that the module was read from.
std::vector<std::string_view> entries_of(const Module& module, std::string_view file);

struct SearchResult {
  std::vector<Container> containers;
  /// Offsets at which a container and its first entry begin, and the rest does not follow.
  std::vector<std::uint64_t> broken;
};

/// The containers anywhere in `length` bytes of `file` from `offset`, at any alignment. The magic number also
/// occurs by chance, so a container counts only if its entries fill it exactly.
SearchResult search_containers(std::string_view file, std::uint64_t offset, std::uint64_t length,
                               int threads);

}  // namespace cuship::binary
