#pragma once

// What the readers of ELF, PE and COFF files hand to the search for device code.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "binary/binary.hpp"

namespace cuship::binary {

struct HostSection {
  std::string_view name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A record of .nvFatBinSegment, through which the runtime registers one container:
/// u32 magic 0x466243B1, u32 version (2 after a device link), a pointer to the container, another pointer.
struct Wrapper {
  std::uint64_t pointer = 0;  ///< Where it keeps its pointer to the container, from the start of its section.
  bool is_linked = false;     ///< A device link made the container.
  std::uint64_t container = 0;  ///< Its offset in the file. 0 in an object, whose pointers are not filled in.
};

struct HostFile {
  Binary binary;                      ///< Without its modules.
  std::vector<HostSection> sections;  ///< Those with content. They lie within the file.
  std::vector<Wrapper> wrappers;
  /// The symbol_hash() of each function that it defines and still asks the loader for, in order.
  std::vector<std::size_t> interposable;
};

/// These throw an input error for a file that is cut short or corrupt.
HostFile read_elf(std::string_view bytes);
HostFile read_pe(std::string_view bytes);
HostFile read_coff_object(std::string_view bytes);

bool starts_like_pe(std::string_view head);
/// False for a DOS program, or other data that starts like a PE file by chance.
bool has_pe_signature(std::string_view bytes);
bool starts_like_coff_object(std::string_view head);

/// The records in that section, without their `container`.
std::vector<Wrapper> read_wrappers(std::string_view section);

}  // namespace cuship::binary
