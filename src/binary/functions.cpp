// A cubin gives each function its own sections, which end in its symbol: .text.SYMBOL, .nv.info.SYMBOL,
// .nv.constant0.SYMBOL and others. A symbol has no dot.

#include "binary/functions.hpp"

#include <unordered_map>

#include "base/error.hpp"
#include "binary/cubin.hpp"
#include "binary/elf_file.hpp"

namespace cuship::binary {
namespace {

void mix(std::size_t& hash, std::string_view bytes, std::uint64_t size) {
  hash = (hash * 1000003) ^ (std::hash<std::string_view>()(bytes) + size);
}

/// Two attributes only name the faults of a chip that ptxas has worked around, so they are left out.
void mix_attributes(std::size_t& hash, std::string_view list) {
  for (std::string_view record; !(record = take_attribute(list)).empty();) {
    if (record[1] != 0x35 && record[1] != 0x36) mix(hash, record, record.size());
  }
}

bool holds_variables(std::string_view section) {
  return section.starts_with(".nv.constant") || section.starts_with(".nv.global") ||
         section.starts_with(".nv.shared");
}

}  // namespace

ImageContents cubin_contents(std::string_view bytes) {
  if (!is_cubin(bytes)) throw Error(Failure::input, "it is not a cubin");
  const ElfHeader elf = read_elf_header(bytes);
  const std::vector<ElfSection> sections = read_elf_sections(elf, 2 * longest_kernel_symbol);
  std::uint64_t budget = 8 * bytes.size();  // A corrupt table can give every section the whole file.
  const auto spend = [&](std::uint64_t amount) {
    if (amount > budget) throw Error(Failure::input, "its sections overlap");
    budget -= amount;
  };
  ImageContents contents;
  std::unordered_map<std::string_view, std::size_t> indexes;
  for (const ElfSection& section : sections) {
    spend(section.name.size() + section.content.size());
    if (!section.name.starts_with(".text.")) continue;
    Function& function = contents.functions.emplace_back(
        Function{.symbol = section.name.substr(6), .code_bytes = section.content.size()});
    mix(function.code_hash, section.content.bytes(), section.size);
    indexes.emplace(function.symbol, contents.functions.size() - 1);
  }
  for (const ElfSection& section : sections) {
    const auto owner = indexes.find(section.name.substr(section.name.rfind('.') + 1));
    if (owner == indexes.end()) {
      if (holds_variables(section.name)) mix(contents.variables_hash, section.content.bytes(), section.size);
      continue;
    }
    Function& function = contents.functions[owner->second];
    const bool has_bytes =
        !contains(section.name.substr(0, 24), ".nv.shared.") && elf.file.holds(section.offset, section.size);
    function.bytes += 64 + section.name.size() + (has_bytes ? section.size : 0);
    if (holds_variables(section.name)) mix(function.settings_hash, section.content.bytes(), section.size);
    if (!section.name.starts_with(".nv.info.")) continue;
    spend(section.size);
    mix_attributes(function.settings_hash,
                   elf.file.slice(section.offset, section.size, "a kernel's attributes").bytes());
  }
  return contents;
}

ImageContents ptx_contents(std::string_view text) {
  const std::vector<std::string_view> symbols = ptx_kernels(text, text.size());
  ImageContents contents;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const char* end = i + 1 < symbols.size() ? symbols[i + 1].data() : text.data() + text.size();
    const auto size = static_cast<std::uint64_t>(end - symbols[i].data());
    contents.functions.push_back({symbols[i], size, size});
  }
  return contents;
}

}  // namespace cuship::binary
