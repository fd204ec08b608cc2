#pragma once

// The tables of an ELF file of either class and byte order. Host files and cubins share them.
//
// Header: 16 bytes of identification, u16 type, u16 machine, u32 version, three words (entry point, offsets
// of the program and section headers), u32 flags, then u16 sizes and counts. A word has 4 or 8 bytes by
// class.

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"

namespace cuship::binary {

inline constexpr std::string_view elf_magic = "\177ELF";
inline constexpr int elf_machine_cuda = 190;

struct ElfSection {
  enum Type : std::uint32_t { symbols = 2, no_bits = 8, dynamic_symbols = 11 };

  std::string_view name;  ///< Cut at the length that the reader was given.
  std::uint32_t type = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t link = 0;
  ByteReader content;  ///< Empty for a section that takes no room in the file.
};

struct ElfSegment {
  enum Type : std::uint32_t { load = 1, dynamic = 2, interpreter = 3, stack = 0x6474E551 };

  std::uint32_t type = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  ByteReader content;
  bool executable = false;
};

struct ElfSymbol {
  std::uint32_t name = 0;  ///< An offset into the table's strings.
  std::uint8_t info = 0;
  std::uint8_t other = 0;
  std::uint16_t section = 0;
  std::uint64_t value = 0;

  bool defined() const { return section != 0; }
  bool is_function() const { return (info & 0xF) == 2; }
  bool is_file() const { return (info & 0xF) == 4; }
  bool is_local() const { return (info >> 4) == 0; }
  bool is_weak() const { return (info >> 4) == 2; }
  bool has_default_visibility() const { return (other & 3) == 0; }
  /// In a cubin.
  bool is_kernel() const { return is_function() && (other & 0x10) != 0 && defined(); }
};

struct ElfHeader {
  ByteReader file;
  unsigned word = 8;
  int abi_version = 0;
  int type = 0;
  int machine = 0;
  std::uint32_t flags = 0;
};

/// Needs only the first 64 bytes. These functions throw an input error for what lies outside the file.
ElfHeader read_elf_header(std::string_view bytes);
std::vector<ElfSection> read_elf_sections(const ElfHeader& elf, std::uint64_t longest_name = 256);
std::vector<ElfSegment> read_elf_segments(const ElfHeader& elf);

/// Where the later of the two tables ends.
std::uint64_t end_of_elf_tables(const ElfHeader& elf);

std::uint64_t elf_symbol_count(const ElfHeader& elf, const ElfSection& table);
ElfSymbol read_elf_symbol(const ElfHeader& elf, const ElfSection& table, std::uint64_t index);
/// The strings that a symbol table names.
ByteReader elf_strings_of(const std::vector<ElfSection>& sections, const ElfSection& table);

}  // namespace cuship::binary
