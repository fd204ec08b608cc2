#include "binary/cubin.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "binary/elf_file.hpp"

namespace cuship::binary {
namespace {

bool compat_says_suffix_a(std::string_view list) {
  constexpr char accelerator_target = 9;
  for (std::string_view record; !(record = take_attribute(list)).empty();) {
    if (record[1] == accelerator_target) return record[2] != 0;
  }
  return false;
}

bool has_suffix_a(const ElfHeader& elf) {
  if (elf.abi_version < 8) return (elf.flags & 0x800) != 0;
  if ((elf.flags & 0x8) != 0) return true;  // CUDA 12.8 and 12.9
  const std::vector<ElfSection> sections = read_elf_sections(elf);
  const auto compat = std::ranges::find(sections, ".nv.compat", &ElfSection::name);
  return compat != sections.end() && compat_says_suffix_a(compat->content.bytes());
}

/// A u16 of the note that describes a cubin, or 0 if `start` does not reach it. The note comes early and the
/// section table last, so looking for the note itself saves unpacking the code.
int info_note_field(std::string_view start, std::size_t index) {
  constexpr std::string_view note{"\xE8\x03\0\0NVIDIA Corp\0", 16};
  const ByteReader bytes(start, "a cubin's note");
  const std::size_t at = start.find(note);
  return at != std::string_view::npos && bytes.holds(at, note.size() + 6)
             ? bytes.u16(at + note.size() + 2 * index)
             : 0;
}

}  // namespace

bool is_cubin(std::string_view head) {
  return head.size() >= 20 && head.starts_with(elf_magic) && head[5] == 1 &&
         ByteReader(head, "the ELF header").u16(18) == elf_machine_cuda;
}

std::optional<int> cubin_source_arch(std::string_view start) {
  const ElfHeader elf = read_elf_header(start);
  const int source =
      elf.abi_version < 8 ? static_cast<int>((elf.flags >> 16) & 0xFF) : info_note_field(start, 1);
  return source != 0 ? std::optional(source) : std::nullopt;
}

std::optional<Version> cubin_toolkit(std::string_view start) {
  const ElfHeader elf = read_elf_header(start);
  const int release = elf.abi_version < 8 ? elf.file.u16(20) : info_note_field(start, 2);
  return release >= 10 ? std::optional(Version{{release / 10, release % 10}}) : std::nullopt;
}

std::uint64_t cubin_size(std::string_view start) { return end_of_elf_tables(read_elf_header(start)); }

Image describe_cubin(std::string_view bytes) {
  const ElfHeader elf = read_elf_header(bytes);
  read_elf_segments(elf);  // They come last, so this finds a cut.
  Image image{.type = ImageType::cubin, .kind_code = 2};
  image.arch.number = static_cast<int>((elf.abi_version < 8 ? elf.flags : elf.flags >> 8) & 0xFF);
  if (has_suffix_a(elf)) image.arch.suffix = cuda::Suffix::a;
  image.source_arch = cubin_source_arch(bytes);
  image.toolkit = cubin_toolkit(bytes);
  image.stored_bytes = image.unpacked_bytes = bytes.size();
  return image;
}

std::string_view take_attribute(std::string_view& list) {
  const ByteReader bytes(list, "a cubin's attribute");
  if (!bytes.holds(0, 4)) return {};
  const std::string_view record = list.substr(0, 4 + (bytes.u8(0) == 4 ? bytes.u16(2) : 0));
  list.remove_prefix(record.size());
  return record;
}

std::vector<std::string_view> cubin_kernels(std::string_view bytes, std::size_t most) {
  const ElfHeader elf = read_elf_header(bytes);
  const std::vector<ElfSection> sections = read_elf_sections(elf);
  const auto table = std::ranges::find(sections, ElfSection::symbols, &ElfSection::type);
  if (table == sections.end()) throw Error(Failure::input, "it has no symbol table");
  std::vector<std::string_view> kernels;
  for (std::uint64_t index = 0; index < elf_symbol_count(elf, *table) && kernels.size() < most; ++index) {
    const ElfSymbol symbol = read_elf_symbol(elf, *table, index);
    if (symbol.is_kernel())
      kernels.push_back(elf_strings_of(sections, *table).padded_string(symbol.name, longest_kernel_symbol));
  }
  return kernels;
}

std::vector<std::string_view> ptx_kernels(std::string_view text, std::size_t most) {
  constexpr std::string_view directive = ".entry";
  std::vector<std::string_view> kernels;
  // The search is for the directive's last letter, which is rare in PTX, where its dot is on every line.
  for (std::size_t at = 0; kernels.size() < most && (at = text.find('y', at)) != std::string_view::npos;) {
    if (!text.substr(0, ++at).ends_with(directive)) continue;
    const std::string_view after = text.substr(at, longest_kernel_symbol);
    const std::string_view rest = trim(after);
    if (!rest.empty() && rest.data() != after.data())
      kernels.push_back(rest.substr(0, rest.find_first_of("( \t\r\n")));
  }
  return kernels;
}

std::string kernel_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  const bool nested = symbol.starts_with("_ZN");
  std::string_view rest = symbol.substr(nested ? 3 : 2);
  Strings parts;
  while (parts.empty() || nested) {
    if (rest.starts_with('L')) rest.remove_prefix(1);  // Internal linkage.
    const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_digit) - rest.begin());
    const auto length = static_cast<std::size_t>(parse_integer(rest.substr(0, digits)).value_or(0));
    if (length == 0 || length > rest.size() - digits) break;
    const std::string_view part = rest.substr(digits, length);
    if (!part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL_")) parts.emplace_back(part);
    rest.remove_prefix(digits + length);
  }
  return parts.empty() ? std::string(symbol) : join(parts, "::");
}

}  // namespace cuship::binary
