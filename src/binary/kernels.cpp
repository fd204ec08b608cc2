#include "binary/kernels.hpp"

#include "binary/elf_file.hpp"

namespace cuship::binary {
namespace {

enum class Flow { goes_on, trap, call, branch };

/// From sm_70 on, an instruction has 16 bytes. Its low 9 bits are the operation, and bits 12 to 15 its
/// predicate, where 7 means always. NVIDIA does not publish this; the tests hold it to real cubins.
Flow flow_from_volta_on(std::uint64_t word) {
  constexpr std::uint64_t branches[] = {0x147, 0x149, 0x14A, 0x14C, 0x14D, 0x150, 0x158, 0x159};
  const std::uint64_t operation = word & 0x1FF;
  if (has(branches, operation)) return Flow::branch;
  if (((word >> 12) & 0xF) != 7) return Flow::goes_on;
  if (operation == 0x15C) return Flow::trap;
  return operation == 0x143 ? Flow::call : Flow::goes_on;
}

/// On sm_5x and sm_6x it has 8 bytes, with the operation in the top 12 bits.
Flow flow_on_maxwell(std::uint64_t word) {
  constexpr std::uint64_t branches[] = {0xE21, 0xE24, 0xE25, 0xE30, 0xE32, 0xE34, 0xF0F};
  const std::uint64_t operation = word >> 52;
  if (has(branches, operation)) return Flow::branch;
  if (operation == 0xE3A) return Flow::trap;
  return operation == 0xE20 || operation == 0xE22 ? Flow::call : Flow::goes_on;  // Indirect, or direct.
}

bool code_is_a_trap(const ByteReader& code, int arch, bool calls_are_assertions) {
  if (arch < 50) return false;
  for (std::uint64_t at = 0; code.holds(at, 8); at += arch >= 70 ? 16 : 8) {
    if (arch < 70 && at % 32 == 0) continue;  // Every fourth word only schedules the next three.
    const Flow flow = arch >= 70 ? flow_from_volta_on(code.u64(at)) : flow_on_maxwell(code.u64(at));
    if (flow == Flow::trap || (flow == Flow::call && calls_are_assertions)) return true;
    if (flow == Flow::branch) return false;
  }
  return false;
}

bool ptx_is_a_trap(std::string_view body) {
  for (int depth = 1; !body.empty() && depth > 0;) {
    const std::size_t end = std::min(body.find('\n'), body.size() - 1);
    const std::string_view line = trim(body.substr(0, end));
    body.remove_prefix(end + 1);
    depth += static_cast<int>(std::ranges::count(line, '{') - std::ranges::count(line, '}'));
    if (line.starts_with("trap;") || (!line.starts_with('.') && contains(line, "__assertfail"))) return true;
    for (const std::string_view branch : {"@", "bra", "brx", "ret", "exit"}) {
      if (line.starts_with(branch)) return false;
    }
  }
  return false;
}

}  // namespace

KernelCount count_cubin_kernels(std::string_view bytes, int arch) {
  const ElfHeader elf = read_elf_header(bytes);
  const std::vector<ElfSection> sections = read_elf_sections(elf);
  const auto table = std::ranges::find(sections, ElfSection::symbols, &ElfSection::type);
  if (table == sections.end()) return {};
  std::vector<std::size_t> kernels;
  std::vector<std::string_view> other_functions;
  for (std::uint64_t index = 0; index < elf_symbol_count(elf, *table); ++index) {
    const ElfSymbol symbol = read_elf_symbol(elf, *table, index);
    if (symbol.is_kernel()) {
      kernels.push_back(symbol.section);
    } else if (symbol.is_function()) {
      other_functions.push_back(elf_strings_of(sections, *table).padded_string(symbol.name, 16));
    }
  }
  // A call does not show what it calls, unless there is only one function to call.
  const bool only_asserts = other_functions.size() == 1 && other_functions.front() == "__assertfail";
  KernelCount count{kernels.size()};
  for (const std::size_t section : kernels) {
    if (section < sections.size() && code_is_a_trap(sections[section].content, arch, only_asserts))
      ++count.traps;
  }
  return count;
}

KernelCount count_ptx_kernels(std::string_view text) {
  constexpr std::string_view directive = ".entry ";
  KernelCount count;
  for (std::size_t at = text.find(directive); at != std::string_view::npos;) {
    const std::size_t next = text.find(directive, at + 1);
    const std::string_view kernel = text.substr(at, next - at);
    at = next;
    const std::size_t body = kernel.find_first_of("{;");
    if (body == std::string_view::npos || kernel[body] == ';') continue;  // It is only declared.
    ++count.kernels;
    if (ptx_is_a_trap(kernel.substr(body + 1))) ++count.traps;
  }
  return count;
}

}  // namespace cuship::binary
