#include "binary/source_names.hpp"

#include "base/text.hpp"
#include "binary/binary.hpp"
#include "binary/elf_file.hpp"

namespace cuship::binary {
namespace {

/// "a.cu" for tmpxft_00002b3b_00000000-6_a.compute_121.cudafe1.cpp, which nvcc gave to the host compiler.
std::string source_of_host_file(std::string_view name) {
  constexpr std::string_view ending = ".cudafe1.cpp";
  if (!name.ends_with(ending)) return std::string(name);
  name.remove_suffix(ending.size());
  if (name.starts_with("tmpxft_")) name.remove_prefix(name.find('_', name.find('-')) + 1);
  name = name.substr(0, name.rfind(".compute_"));
  return std::string(name) + (name.ends_with(".cu") ? "" : ".cu");
}

}  // namespace

/// Each object's local symbols follow one that names its file, and nvcc calls every container fatbinData.
std::map<std::uint64_t, std::string> source_names_in_symbol_table(std::string_view file) {
  if (format_of(file) != Format::elf) return {};
  const ElfHeader elf = read_elf_header(file);
  const std::vector<ElfSection> sections = read_elf_sections(elf);
  const auto table = std::ranges::find(sections, ElfSection::symbols, &ElfSection::type);
  if (table == sections.end()) return {};
  const ByteReader strings = elf_strings_of(sections, *table);
  std::map<std::uint64_t, std::string> names;
  std::string_view source;
  for (std::uint64_t index = 0; index < elf_symbol_count(elf, *table); ++index) {
    const ElfSymbol symbol = read_elf_symbol(elf, *table, index);
    if (!symbol.is_local()) break;
    if (symbol.is_file()) source = strings.padded_string(symbol.name, 256);
    if (symbol.section >= sections.size() || !contains(sections[symbol.section].name, "fatbin") ||
        source.empty() || strings.padded_string(symbol.name, 16) != "fatbinData")
      continue;
    const ElfSection& section = sections[symbol.section];
    names[section.offset + (symbol.value - section.address)] = source_of_host_file(source);
  }
  return names;
}

/// The namespace is _GLOBAL__N__HASH_LENGTH_NAME_HASH, with an underscore for each dot of the name.
std::string source_name_in_symbol(std::string_view symbol) {
  constexpr std::string_view lead = "_GLOBAL__N__";
  const std::size_t at = symbol.find(lead);
  if (at == std::string_view::npos) return {};
  std::string_view rest = symbol.substr(at + lead.size());
  rest.remove_prefix(rest.find('_') + 1);
  const auto length = parse_integer(rest.substr(0, rest.find('_')));
  std::string name(rest.substr(rest.find('_') + 1, length.value_or(0)));
  if (contains(name, "_")) name[name.rfind('_')] = '.';
  return name;
}

}  // namespace cuship::binary
