#include "binary/elf_file.hpp"

#include "base/error.hpp"

namespace cuship::binary {
namespace {

/// The u16 fields that end the header.
enum class HeaderField { segment_size = 1, segment_count, section_size, section_count, names_section };

std::uint16_t header_field(const ElfHeader& elf, HeaderField field) {
  return elf.file.u16(28 + 3 * elf.word + 2 * static_cast<unsigned>(field));
}

std::uint64_t symbol_size(const ElfHeader& elf) { return elf.word == 8 ? 24 : 16; }

/// A cubin has section types of its own. Some, like .bss, take no room, and only .nv.compat is read.
bool takes_room(const ElfHeader& elf, std::uint32_t type) {
  constexpr std::uint32_t compat = 0x70000086;
  if (elf.machine == elf_machine_cuda && type >= 0x70000000) return type == compat;
  return type != 0 && type != ElfSection::no_bits;
}

}  // namespace

ElfHeader read_elf_header(std::string_view bytes) {
  const ByteReader ident(bytes, "the ELF header");
  const int elf_class = ident.u8(4);
  const int order = ident.u8(5);
  if (elf_class < 1 || elf_class > 2 || order < 1 || order > 2) {
    throw Error(Failure::input, "the ELF header names no known word size and byte order");
  }
  ElfHeader elf;
  elf.file = {bytes, "the ELF header", order == 1 ? ByteReader::Order::little : ByteReader::Order::big};
  elf.word = elf_class == 2 ? 8 : 4;
  elf.abi_version = ident.u8(8);
  elf.type = elf.file.u16(16);
  elf.machine = elf.file.u16(18);
  elf.flags = elf.file.u32(24 + 3 * elf.word);
  return elf;
}

std::vector<ElfSection> read_elf_sections(const ElfHeader& elf, std::uint64_t longest_name) {
  const unsigned word = elf.word;
  const std::uint64_t start = elf.file.number(24 + 2 * word, word);
  if (start == 0) return {};
  const std::uint64_t size = header_field(elf, HeaderField::section_size);
  if (size < 16 + 6 * word) throw Error(Failure::input, "the ELF section headers are too small");

  // Numbers too large for the header are kept in section 0.
  const ByteReader first = elf.file.slice(start, size, "the ELF section table");
  std::uint64_t count = header_field(elf, HeaderField::section_count);
  if (count == 0) count = first.number(8 + 3 * word, word);
  std::uint64_t names_index = header_field(elf, HeaderField::names_section);
  if (names_index == 0xFFFF) names_index = first.u32(8 + 4 * word);

  const ByteReader table = elf.file.table(start, count, size, "the ELF section table");
  std::vector<ElfSection> sections(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t at = index * size;
    ElfSection& section = sections[index];
    section.type = table.u32(at + 4);
    section.address = table.number(at + 8 + word, word);
    section.offset = table.number(at + 8 + 2 * word, word);
    section.size = table.number(at + 8 + 3 * word, word);
    section.link = table.u32(at + 8 + 4 * word);
    if (!takes_room(elf, section.type)) continue;
    section.content = elf.file.slice(section.offset, section.size, "an ELF section");
  }
  if (names_index == 0) return sections;
  if (names_index >= count) throw Error(Failure::input, "the ELF section names are missing");
  for (std::uint64_t index = 1; index < count; ++index) {
    sections[index].name = sections[names_index].content.padded_string(table.u32(index * size), longest_name);
  }
  return sections;
}

std::vector<ElfSegment> read_elf_segments(const ElfHeader& elf) {
  const unsigned word = elf.word;
  const std::uint64_t count = header_field(elf, HeaderField::segment_count);
  if (count == 0) return {};
  const std::uint64_t size = header_field(elf, HeaderField::segment_size);
  if (size < 8 + 6 * word) throw Error(Failure::input, "the ELF program headers are too small");
  const ByteReader table =
      elf.file.table(elf.file.number(24 + word, word), count, size, "the ELF program table");
  std::vector<ElfSegment> segments;
  for (std::uint64_t at = 0; at < table.size(); at += size) {
    const std::uint32_t type = table.u32(at);
    const std::uint64_t offset = table.number(at + word, word);
    const std::uint64_t length = table.number(at + 4 * word, word);
    if (type == ElfSegment::stack)
      segments.push_back({.type = type, .executable = (table.u32(at + (word == 8 ? 4 : 24)) & 1) != 0});
    if (length == 0 || type < ElfSegment::load || type > ElfSegment::interpreter) continue;
    segments.push_back(
        {type, table.number(at + 2 * word, word), offset, elf.file.slice(offset, length, "an ELF segment")});
  }
  return segments;
}

std::uint64_t end_of_elf_tables(const ElfHeader& elf) {
  const auto end = [&](unsigned offset_field, HeaderField size, HeaderField count) {
    return elf.file.number(offset_field, elf.word) +
           std::uint64_t{header_field(elf, size)} * header_field(elf, count);
  };
  return std::max(end(24 + elf.word, HeaderField::segment_size, HeaderField::segment_count),
                  end(24 + 2 * elf.word, HeaderField::section_size, HeaderField::section_count));
}

std::uint64_t elf_symbol_count(const ElfHeader& elf, const ElfSection& table) {
  return table.content.size() / symbol_size(elf);
}

ElfSymbol read_elf_symbol(const ElfHeader& elf, const ElfSection& table, std::uint64_t index) {
  const std::uint64_t at = index * symbol_size(elf);
  const std::uint64_t info = at + (elf.word == 8 ? 4 : 12);
  const ByteReader& bytes = table.content;
  return {bytes.u32(at), bytes.u8(info), bytes.u8(info + 1), bytes.u16(info + 2),
          bytes.number(at + elf.word, elf.word)};
}

ByteReader elf_strings_of(const std::vector<ElfSection>& sections, const ElfSection& table) {
  if (table.link >= sections.size()) throw Error(Failure::input, "an ELF symbol table has no names");
  return sections[table.link].content;
}

}  // namespace cuship::binary
