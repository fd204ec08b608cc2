// A host ELF file. What it needs at load is read as the loader reads it, through the program headers.

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "binary/amd_code.hpp"
#include "binary/elf_file.hpp"
#include "binary/host_file.hpp"

namespace cuship::binary {
namespace {

enum DynamicTag : std::uint64_t {
  tag_needed = 1,
  tag_strings = 5,
  tag_soname = 14,
  tag_rpath = 15,
  tag_runpath = 29,
  tag_flags_1 = 0x6FFFFFFB,
  tag_version_definitions = 0x6FFFFFFC,
  tag_version_needs = 0x6FFFFFFE,
};

constexpr int elf_machine_amd_gpu = 224;
constexpr std::uint32_t symbol_versions_section = 0x6FFFFFFF;
/// Far above any real file. It keeps a corrupt table from filling memory with names.
constexpr std::size_t most_dynamic_names = 4096;

std::string elf_cpu(const ElfHeader& elf) {
  switch (elf.machine) {
    case 3:
      return "x86";
    case 21:
      return "ppc64";
    case 40:
      return "arm";
    case 62:
      return "x64";
    case 183:
      return "arm64";
    case 243:
      return "riscv";
    case elf_machine_amd_gpu:
    case 247:  // BPF. No CPU loads either.
      return "";
    default:
      return "machine " + std::to_string(elf.machine);
  }
}

class ElfReader {
 public:
  explicit ElfReader(std::string_view bytes)
      : elf_(read_elf_header(bytes)),
        sections_(read_elf_sections(elf_)),
        segments_(read_elf_segments(elf_)) {}

  HostFile read() {
    binary_.format = Format::elf;
    binary_.os = Os::linux_os;
    binary_.cpu = elf_cpu(elf_);
    if (const ElfSegment* segment = find_segment(ElfSegment::interpreter)) {
      binary_.interpreter = segment->content.padded_string(0, 4096);
    }
    if (const ElfSegment* segment = find_segment(ElfSegment::dynamic)) read_dynamic(*segment);
    binary_.role = role();
    binary_.is_signed = is_signed();
    // Where no segment says otherwise, x86 makes the stack executable.
    const ElfSegment* stack = find_segment(ElfSegment::stack);
    binary_.executable_stack =
        stack != nullptr ? stack->executable : binary_.cpu.starts_with('x') && !segments_.empty();
    if (elf_.machine == elf_machine_amd_gpu) binary_.amd_targets = amd_targets_in(elf_.file.bytes());

    HostFile host{
        .binary = std::move(binary_), .wrappers = wrappers(), .interposable = std::move(interposable_)};
    for (const ElfSection& section : sections_) {
      if (section.content.size() > 0)
        host.sections.push_back({section.name, section.offset, section.content.size()});
    }
    return host;
  }

 private:
  Role role() const {
    if (elf_.type == 2) return Role::executable;
    if (elf_.type != 3) return Role::object;
    const bool runs =
        position_independent_program_ || (!binary_.interpreter.empty() && binary_.soname.empty());
    return runs ? Role::executable : Role::shared_library;
  }

  const ElfSegment* find_segment(std::uint32_t type) const {
    const auto found = std::ranges::find(segments_, type, &ElfSegment::type);
    return found == segments_.end() ? nullptr : &*found;
  }

  const ElfSection* find_section(std::uint32_t type) const {
    const auto found = std::ranges::find(sections_, type, &ElfSection::type);
    return found == sections_.end() ? nullptr : &*found;
  }

  const ElfSegment* segment_at(std::uint64_t address) const {
    const auto found = std::ranges::find_if(segments_, [&](const ElfSegment& segment) {
      return segment.type == ElfSegment::load && address - segment.address < segment.content.size();
    });
    return found == segments_.end() ? nullptr : &*found;
  }

  ByteReader at_address(std::uint64_t address, std::string_view what) const {
    const ElfSegment* segment = segment_at(address);
    if (segment == nullptr) throw Error(Failure::input, std::string(what) + " lies outside the file");
    return segment->content.rest(address - segment->address, what);
  }

  void note_name_at(std::uint64_t offset) {
    if (offset >= search_path_.first && offset < search_path_.second) binary_.shares_search_path = true;
  }

  std::string name_at(std::uint64_t offset) {
    note_name_at(offset);
    if (++names_read_ > most_dynamic_names) throw Error(Failure::input, "the dynamic section has no end");
    return std::string(strings_.c_string(offset, 32768));
  }

  void read_dynamic(const ElfSegment& segment) {
    const ByteReader& table = segment.content;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
    for (std::uint64_t at = 0; table.holds(at, 2 * elf_.word); at += 2 * elf_.word) {
      const std::uint64_t tag = table.number(at, elf_.word);
      if (tag == 0) break;
      entries.emplace_back(tag, table.number(at + elf_.word, elf_.word));
      if (tag == tag_strings) strings_ = at_address(entries.back().second, "the dynamic string table");
    }
    for (const auto& [tag, value] : entries) {
      if (tag != tag_rpath && tag != tag_runpath) continue;
      const std::string& text = (tag == tag_rpath ? binary_.rpath : binary_.runpath).emplace(name_at(value));
      search_path_ = {value, value + text.size()};
    }
    for (const auto& [tag, value] : entries) {
      if (tag == tag_needed) binary_.imports.push_back({name_at(value)});
      if (tag == tag_soname) binary_.soname = name_at(value);
      if (tag == tag_flags_1) position_independent_program_ = (value & 0x08000000) != 0;
      if (tag == tag_version_needs) read_version_needs(at_address(value, "the table of needed versions"));
      if (tag == tag_version_definitions) read_versions_defined(at_address(value, "the table of versions"));
    }
    read_symbols();
  }

  // Each library: u16, u16 count, u32 name, u32 offset of its first version, u32 offset of the next library.
  // Each version: u32 hash, u16 flags, u16 index, u32 name, u32 offset of the next version.
  void read_version_needs(const ByteReader& table) {
    constexpr unsigned weak = 2;
    for (std::uint64_t library = 0;; library += table.u32(library + 12)) {
      const std::string file = name_at(table.u32(library + 4));
      for (std::uint64_t at = library + table.u32(library + 8);; at += table.u32(at + 12)) {
        std::string version = name_at(table.u32(at + 8));
        if ((table.u16(at + 4) & weak) == 0) {
          need_of_index_[table.u16(at + 6)] = binary_.version_needs.size();
          binary_.version_needs.push_back({file, std::move(version)});
        }
        if (table.u32(at + 12) == 0) break;
      }
      if (table.u32(library + 12) == 0) break;
    }
  }

  // Each: u16, u16 flags, u16 index, u16 count, u32 hash, u32 offset of its name record, u32 offset of the
  // next.
  void read_versions_defined(const ByteReader& table) {
    for (std::uint64_t at = 0;; at += table.u32(at + 16)) {
      binary_.versions_defined.push_back(name_at(table.u32(at + table.u32(at + 12))));
      if (table.u16(at + 4) > 1) version_of_index_[table.u16(at + 4)] = binary_.versions_defined.back();
      if (table.u32(at + 16) == 0) break;
    }
  }

  enum class Use : char { none, reference, copy };

  /// What the relocations do with each dynamic symbol. Only 64-bit files hold CUDA code.
  std::vector<Use> uses_of_symbols(std::uint64_t count) const {
    const std::uint64_t copy_type = binary_.cpu == "arm64" ? 1024 : 5;
    std::vector<Use> uses(count);
    for (const std::string_view name : {".rela.plt", ".rela.dyn"}) {
      const auto table = std::ranges::find(sections_, name, &ElfSection::name);
      if (table == sections_.end() || (binary_.cpu != "x64" && binary_.cpu != "arm64")) continue;
      for (std::uint64_t at = 0; table->content.holds(at, 24); at += 24) {
        const std::uint64_t info = table->content.u64(at + 8);
        if (info >> 32 < count)
          uses[info >> 32] = (info & 0xFFFFFFFF) == copy_type ? Use::copy : Use::reference;
      }
    }
    return uses;
  }

  void read_symbols() {
    const ElfSection* symbols = find_section(ElfSection::dynamic_symbols);
    if (symbols == nullptr) return;
    const ElfSection* versions = find_section(symbol_versions_section);
    const std::vector<Use> uses = uses_of_symbols(elf_symbol_count(elf_, *symbols));
    std::uint64_t budget = 4 * elf_.file.size();  // A corrupt table can give every symbol one long name.
    for (std::uint64_t index = 1; index < uses.size(); ++index) {
      const ElfSymbol symbol = read_elf_symbol(elf_, *symbols, index);
      note_name_at(symbol.name);
      if (symbol.is_local()) continue;
      const std::string_view name = strings_.padded_string(symbol.name, 4096);
      if (name.size() > budget) throw Error(Failure::input, "the names of its symbols are corrupt");
      budget -= name.size();
      const bool versioned = versions != nullptr && versions->content.holds(2 * index, 2);
      const unsigned version = versioned ? versions->content.u16(2 * index) : 1;
      const VersionNeed& need = note_version(version & 0x7FFF, name);
      if (symbol.defined()) add_export(name, version);
      if (symbol.defined() && symbol.is_function() && symbol.has_default_visibility() &&
          uses[index] != Use::none)
        interposable_.push_back(symbol_hash(name));
      // A program has its own copy of a library's variable, which the loader fills from the library's.
      if ((!symbol.defined() || uses[index] == Use::copy) && !symbol.is_weak())
        binary_.undefined.push_back(
            {std::string(name), need.library.substr(0, 256), need.version.substr(0, 256)});
    }
    std::ranges::sort(binary_.exports);
    std::ranges::sort(interposable_);
  }

  /// The top bit of `version` hides a symbol from references without a version, unless its version is the
  /// first.
  void add_export(std::string_view name, unsigned version) {
    const unsigned index = version & 0x7FFF;
    if (version == index || index <= 2) binary_.exports.push_back(symbol_hash(name));
    binary_.exports.push_back(symbol_hash(std::string(name) + "@" + version_of_index_[index].substr(0, 256)));
    binary_.python_extension = binary_.python_extension || name.starts_with("PyInit_");
  }

  /// Returns the needed version that has this index, or else an empty one.
  const VersionNeed& note_version(unsigned index, std::string_view symbol) {
    static const VersionNeed none;
    const auto found = need_of_index_.find(index);
    if (found == need_of_index_.end()) return none;
    VersionNeed& need = binary_.version_needs[found->second];
    if (need.symbol.empty()) need.symbol = symbol.substr(0, 200);
    return need;
  }

  /// Some linkers leave a pointer as 0 and keep its value in a relocation alone.
  void apply_relocations(std::map<std::uint64_t, std::uint64_t>& pointers) const {
    const auto table = std::ranges::find(sections_, ".rela.dyn", &ElfSection::name);
    if (table == sections_.end() || elf_.word != 8) return;
    for (std::uint64_t at = 0; table->content.holds(at, 24); at += 24) {
      const auto pointer = pointers.find(table->content.u64(at));
      if (pointer != pointers.end() && pointer->second == 0) pointer->second = table->content.u64(at + 16);
    }
  }

  std::vector<Wrapper> wrappers() const {
    const auto section = std::ranges::find(sections_, ".nvFatBinSegment", &ElfSection::name);
    if (section == sections_.end()) return {};
    std::vector<Wrapper> found = read_wrappers(section->content.bytes());
    std::map<std::uint64_t, std::uint64_t> pointers;  // Their values, by their own addresses.
    for (const Wrapper& wrapper : found)
      pointers[section->address + wrapper.pointer] = section->content.u64(wrapper.pointer);
    if (std::ranges::any_of(pointers, [](const auto& pointer) { return pointer.second == 0; }))
      apply_relocations(pointers);
    for (Wrapper& wrapper : found) {
      const std::uint64_t address = pointers[section->address + wrapper.pointer];
      if (const ElfSegment* segment = segment_at(address))
        wrapper.container = segment->offset + (address - segment->address);
    }
    return found;
  }

  /// ELF has no standard for signatures. Tools put one in a section of its own, or at the end of the file.
  bool is_signed() const {
    return elf_.file.bytes().ends_with("~Module signature appended~\n") ||
           std::ranges::any_of(sections_, [&](const ElfSection& section) {
             const std::string_view word = section.name.substr(section.name.find_last_of("._") + 1);
             return role() != Role::object && (word == "sig" || word == "sign" || word == "signature");
           });
  }

  ElfHeader elf_;
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
  ByteReader strings_{{}, "the dynamic string table"};
  std::size_t names_read_ = 0;
  std::pair<std::uint64_t, std::uint64_t> search_path_;  ///< Its start and end among the strings.
  std::map<unsigned, std::size_t> need_of_index_;
  std::map<unsigned, std::string> version_of_index_;
  std::vector<std::size_t> interposable_;
  bool position_independent_program_ = false;
  Binary binary_;
};

}  // namespace

HostFile read_elf(std::string_view bytes) { return ElfReader(bytes).read(); }

}  // namespace cuship::binary
