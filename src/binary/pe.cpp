// Windows programs, DLLs and objects.
//
// A PE file: "MZ", and at 60 the offset of "PE\0\0", a COFF header, an optional header and the sections.
// An object starts with the COFF header, or with the longer one that /bigobj writes.
// COFF header: u16 machine, u16 sections, u32, u32 symbol table, u32 symbols, u16 optional size, u16 flags.
// Section, 40 bytes: 8 of name, u32 size in memory, u32 address, u32 size in the file, u32 offset in the
// file.

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/error.hpp"
#include "binary/host_file.hpp"

namespace cuship::binary {
namespace {

constexpr std::string_view pe_signature{"PE\0\0", 4};
constexpr std::string_view bigobj_class{"\xC7\xA1\xBA\xD1\xEE\xBA\xA9\x4B\xAF\x20\xFA\xF6\x6A\xA4\xDC\xB8",
                                        16};
constexpr std::uint64_t coff_section_size = 40;
constexpr std::size_t most_pe_imports = 4096;

enum PeDirectory : unsigned { exports = 0, imports = 1, certificates = 4, delayed_imports = 13, dotnet = 14 };

struct CoffSection : HostSection {
  std::uint64_t address = 0;
  bool code = false;
};

std::string coff_cpu(int machine) {
  switch (machine) {
    case 0x14C:
      return "x86";
    case 0x1C4:
      return "arm";
    case 0x8664:
      return "x64";
    case 0xA641:
    case 0xAA64:
      return "arm64";
    default:
      return "machine " + std::to_string(machine);
  }
}

bool is_bigobj(std::string_view head) {
  return head.size() >= 28 && head.starts_with(std::string_view("\0\0\xFF\xFF", 4)) &&
         head.substr(12, 16) == bigobj_class;
}

/// A name longer than 8 bytes is "/" and an offset into `names`. Linkers mostly cut it instead.
std::vector<CoffSection> read_coff_sections(const ByteReader& file, const ByteReader& table,
                                            const ByteReader& names, bool is_image) {
  std::vector<CoffSection> sections;
  for (std::uint64_t at = 0; at < table.size(); at += coff_section_size) {
    CoffSection section{{table.padded_string(at, 8), table.u32(at + 20), table.u32(at + 16)},
                        table.u32(at + 12),
                        (table.u32(at + 36) & 0x20000000) != 0};
    if (section.offset == 0 || section.size == 0) continue;
    file.slice(section.offset, section.size, "a section");
    if (const std::uint64_t used = table.u32(at + 8); is_image && used != 0) {
      section.size = std::min(section.size, used);
    }
    const auto long_name =
        section.name.starts_with('/') ? parse_integer(section.name.substr(1)) : std::nullopt;
    if (long_name && names.holds(*long_name, 1)) section.name = names.padded_string(*long_name, 256);
    sections.push_back(section);
  }
  return sections;
}

/// The table of long section names. It follows the symbols, and starts with its own size.
ByteReader coff_names(const ByteReader& file, std::uint64_t symbols, std::uint64_t symbols_size) {
  if (symbols == 0) return {};
  const ByteReader rest = file.rest(symbols + symbols_size, "the COFF symbol table");
  return rest.slice(0, rest.u32(0), "the COFF string table");
}

const CoffSection* find_wrappers(const std::vector<CoffSection>& sections) {
  const auto found = std::ranges::find_if(
      sections, [](const CoffSection& section) { return section.name.starts_with(".nvFatBi"); });
  return found == sections.end() ? nullptr : &*found;
}

class PeReader {
 public:
  explicit PeReader(std::string_view bytes) : file_(bytes, "the DOS header") {
    const std::uint64_t start = std::uint64_t{file_.u32(60)} + pe_signature.size();
    header_ = file_.slice(start, 20, "the PE header");
    optional_ = file_.slice(start + 20, header_.u16(16), "the PE optional header");
    wide_ = optional_.u16(0) == 0x20B;
    const ByteReader table =
        file_.table(start + 20 + optional_.size(), header_.u16(2), coff_section_size, "the PE section table");
    // A stripped file may still point at the symbols that it lost.
    const std::uint64_t names = header_.u32(8) + std::uint64_t{18} * header_.u32(12);
    const bool has_names = header_.u32(8) != 0 && names <= file_.size();
    sections_ =
        read_coff_sections(file_, table, has_names ? file_.rest(names, "the names") : ByteReader(), true);
  }

  HostFile read() {
    HostFile host{.sections = {sections_.begin(), sections_.end()}, .wrappers = wrappers()};
    Binary& binary = host.binary;
    binary.format = Format::pe;
    binary.role = (header_.u16(18) & 0x2000) != 0 ? Role::shared_library : Role::executable;
    binary.os = Os::windows;
    binary.is_signed = directory(PeDirectory::certificates) != 0;
    binary.checksum_offset = optional_.bytes().data() - file_.bytes().data() + 64;
    if (!suits_any_cpu()) binary.cpu = coff_cpu(header_.u16(0));
    read_exports(binary);
    read_imports(binary, PeDirectory::imports, 20, 12);
    read_imports(binary, PeDirectory::delayed_imports, 32, 4);
    return host;
  }

 private:
  std::uint32_t directory(unsigned index) const {
    const std::uint64_t count_at = wide_ ? 108 : 92;
    return index < optional_.u32(count_at) ? optional_.u32(count_at + 4 + 8 * index) : 0;
  }

  const CoffSection* section_at(std::uint64_t address) const {
    const auto found = std::ranges::find_if(
        sections_, [&](const CoffSection& section) { return address - section.address < section.size; });
    return found == sections_.end() ? nullptr : &*found;
  }

  ByteReader at_address(std::uint64_t address, std::string_view what) const {
    const CoffSection* section = section_at(address);
    if (section == nullptr) throw Error(Failure::input, std::string(what) + " lies outside the file");
    return file_.slice(section->offset, section->size, what).rest(address - section->address, what);
  }

  bool suits_any_cpu() const {
    if (std::ranges::none_of(sections_, &CoffSection::code)) return true;
    const std::uint32_t runtime = directory(PeDirectory::dotnet);
    constexpr std::uint32_t il_only = 1;
    constexpr std::uint32_t needs_32_bits = 2;
    return runtime != 0 && !wide_ &&
           (at_address(runtime, "the .NET header").u32(16) & (il_only | needs_32_bits)) == il_only;
  }

  std::string_view symbol_at(std::uint64_t address) {
    const std::string_view name = at_address(address, "a symbol's name").padded_string(0, 4096);
    symbol_bytes_ += name.size() + 8;  // A corrupt table can give every symbol one long name.
    if (symbol_bytes_ > 4 * file_.size()) throw Error(Failure::input, "the names of its symbols are corrupt");
    return name;
  }

  /// The table has the address of the DLL's name at 12, the number of symbols' names at 24, and the address
  /// of their addresses at 32.
  void read_exports(Binary& binary) {
    if (directory(PeDirectory::exports) == 0) return;
    const ByteReader table = at_address(directory(PeDirectory::exports), "the export table");
    if (section_at(table.u32(12)) != nullptr)
      binary.soname = at_address(table.u32(12), "the DLL's name").padded_string(0, 260);
    if (table.u32(24) == 0) return;
    const ByteReader names = at_address(table.u32(32), "the exported names");
    for (std::uint64_t index = 0; index < table.u32(24); ++index)
      binary.exports.push_back(symbol_hash(symbol_at(names.u32(4 * index))));
    std::ranges::sort(binary.exports);
  }

  /// Both tables are records that hold the address of a DLL's name, up to one where it is 0.
  void read_imports(Binary& binary, PeDirectory which, unsigned record_size, unsigned name_at) {
    if (directory(which) == 0) return;
    const ByteReader table = at_address(directory(which), "the import table");
    for (std::uint64_t at = 0; table.u32(at + name_at) != 0; at += record_size) {
      if (binary.imports.size() == most_pe_imports)
        throw Error(Failure::input, "the import table has no end");
      const std::string library(at_address(table.u32(at + name_at), "an imported name").c_string(0));
      binary.imports.push_back({library, which == PeDirectory::delayed_imports});
      if (which == PeDirectory::imports && table.u32(at) != 0)
        read_imported_symbols(binary, library, at_address(table.u32(at), "the imported symbols"));
    }
  }

  /// Each word is a symbol's number if its top bit is set, and otherwise the address of a u16 and a name.
  void read_imported_symbols(Binary& binary, const std::string& library, const ByteReader& words) {
    const unsigned size = wide_ ? 8 : 4;
    for (std::uint64_t at = 0; words.number(at, size) != 0; at += size) {
      const std::uint64_t word = words.number(at, size);
      if (word >> (8 * size - 1) == 0)
        binary.undefined.push_back({std::string(symbol_at(word + 2)), library.substr(0, 260)});
    }
  }

  std::vector<Wrapper> wrappers() const {
    const CoffSection* section = find_wrappers(sections_);
    if (section == nullptr) return {};
    const ByteReader records = file_.slice(section->offset, section->size, ".nvFatBinSegment");
    std::vector<Wrapper> found = read_wrappers(records.bytes());
    if (!wide_) return found;  // Those of a 32-bit file are only counted.
    for (Wrapper& wrapper : found) {
      const std::uint64_t address = records.u64(wrapper.pointer) - optional_.u64(24);
      if (const CoffSection* target = section_at(address))
        wrapper.container = target->offset + (address - target->address);
    }
    return found;
  }

  ByteReader file_;
  ByteReader header_;
  ByteReader optional_;
  bool wide_ = true;
  std::uint64_t symbol_bytes_ = 0;
  std::vector<CoffSection> sections_;
};

}  // namespace

bool starts_like_pe(std::string_view head) {
  return head.starts_with("MZ") && head.substr(0, sniff_size).find('\0') != std::string_view::npos;
}

bool has_pe_signature(std::string_view bytes) {
  const ByteReader file(bytes, "the DOS header");
  const std::uint64_t start = file.u32(60);
  // Linkers put the header near the start. A file that ends before such a place was cut short.
  if (start < 4096) file.slice(start, pe_signature.size(), "the PE header");
  return file.holds(start, pe_signature.size()) && bytes.substr(start).starts_with(pe_signature);
}

bool starts_like_coff_object(std::string_view head) {
  if (is_bigobj(head)) return true;
  if (head.size() < 21) return false;
  // There is no magic number, so ask for a known machine, no optional header and a likely first section.
  const ByteReader header(head, "the COFF header");
  return !coff_cpu(header.u16(0)).starts_with("machine") && header.u16(2) != 0 && header.u16(16) == 0 &&
         (head[20] == '.' || head[20] == '/');
}

HostFile read_pe(std::string_view bytes) { return PeReader(bytes).read(); }

HostFile read_coff_object(std::string_view bytes) {
  const ByteReader file(bytes, "the COFF header");
  const bool big = is_bigobj(bytes);
  const ByteReader table = file.table(big ? 56 : 20, big ? file.u32(44) : file.u16(2), coff_section_size,
                                      "the COFF section table");
  const ByteReader names = big ? coff_names(file, file.u32(48), std::uint64_t{20} * file.u32(52))
                               : coff_names(file, file.u32(8), std::uint64_t{18} * file.u32(12));
  const std::vector<CoffSection> sections = read_coff_sections(file, table, names, false);

  HostFile host{.sections = {sections.begin(), sections.end()}};
  host.binary = {.format = Format::coff, .role = Role::object, .os = Os::windows};
  host.binary.cpu = coff_cpu(file.u16(big ? 6 : 0));
  if (const CoffSection* section = find_wrappers(sections))
    host.wrappers = read_wrappers(bytes.substr(section->offset, section->size));
  return host;
}

}  // namespace cuship::binary
