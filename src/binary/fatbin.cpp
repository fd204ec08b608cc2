#include "binary/fatbin.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"

namespace cuship::binary {
namespace {

constexpr std::string_view container_signature{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
constexpr std::uint64_t least_entry_header = 64;

constexpr std::uint64_t flag_debug = 0x2;
constexpr std::uint64_t flag_lz4 = 0x2000;
constexpr std::uint64_t flag_zstd = 0x8000;
constexpr std::uint64_t flag_suffix_a = 0x100000;
constexpr std::uint64_t flag_suffix_f = 0x200000;
/// 64-bit, Linux host, Windows host, LTO, and one that every cubin from sm_100 on has.
constexpr std::uint64_t harmless_flags = 0x1 | 0x10 | 0x40 | 0x10000 | 0x1000000;
constexpr std::uint64_t known_flags =
    harmless_flags | flag_debug | flag_lz4 | flag_zstd | flag_suffix_a | flag_suffix_f;

/// The size of the entry at `offset` with its payload, or 0 if it does not fit.
std::uint64_t entry_size(const ByteReader& entries, std::uint64_t offset) {
  if (!entries.holds(offset, least_entry_header)) return 0;
  const std::uint64_t header = entries.u32(offset + 4);
  const std::uint64_t payload = entries.u64(offset + 8);
  const bool fits = header >= least_entry_header && entries.holds(offset + header, payload);
  return fits && entries.u32(offset + 16) <= payload ? header + payload : 0;
}

ImageType type_of_kind(int kind) {
  if (kind == 1) return ImageType::ptx;
  if (kind == 2) return ImageType::cubin;
  return kind == 8 ? ImageType::lto_ir : ImageType::unknown;
}

Image read_entry_header(const ByteReader& entry) {
  Image image;
  image.kind_code = entry.u16(0);
  image.type = type_of_kind(image.kind_code);
  const std::uint64_t flags = entry.u64(40);
  image.arch.number = static_cast<int>(std::min(entry.u32(28), std::uint32_t{0xFFFF}));
  if (flags & flag_suffix_f) image.arch.suffix = cuda::Suffix::f;
  if (flags & flag_suffix_a) image.arch.suffix = cuda::Suffix::a;
  if (flags & flag_lz4) image.codec = Codec::lz4;
  if (flags & flag_zstd) image.codec = Codec::zstd;
  image.debug = (flags & flag_debug) != 0;
  image.unknown_flags = flags & ~known_flags;
  image.stored_bytes = entry.size();
  image.unpacked_bytes = image.codec == Codec::none ? entry.u64(8) : entry.u64(56);
  if (image.type == ImageType::ptx) {
    image.ptx_isa = Version{{entry.u16(26), entry.u16(24)}};
    image.source_arch = image.arch.number;
  }
  return image;
}

void add_entry(Container& container, const ByteReader& entry) {
  const Image& image = container.module.images.emplace_back(read_entry_header(entry));
  const ByteReader header = entry.slice(0, entry.u32(4), "a fatbin entry's header");
  const std::string_view payload = entry.bytes().substr(header.size());
  container.payloads.push_back(image.codec == Codec::none ? payload : payload.substr(0, entry.u32(16)));
  if (container.module.name.empty() && header.holds(entry.u32(32), entry.u32(36))) {
    container.module.name = trim(header.padded_string(entry.u32(32), entry.u32(36)));
  }
}

/// `area` is the file as far as the container may reach.
Container read_container(const ByteReader& area, std::uint64_t offset) {
  const ByteReader header = area.slice(offset, container_header_size, "a fatbin header");
  if (!header.bytes().starts_with(fatbin_magic)) {
    throw Error(Failure::input, fmt::format("a fatbin should start at offset {}, and none does", offset));
  }
  if (!header.bytes().starts_with(container_signature)) {
    throw Error(Failure::input,
                fmt::format("the fatbin at offset {} has version {} and a header of {} bytes; "
                            "only version 1 with 16 is known",
                            offset, header.u16(4), header.u16(6)));
  }
  const ByteReader entries = area.slice(offset + container_header_size, header.u64(8), "a fatbin");
  Container container{.size = container_header_size + entries.size()};
  container.module.offset = offset;
  for (std::uint64_t at = 0; at < entries.size();) {
    const std::uint64_t size = entry_size(entries, at);
    if (size == 0) {
      throw Error(Failure::input, fmt::format("entry {} of the fatbin at offset {} does not fit in it",
                                              container.payloads.size() + 1, offset));
    }
    add_entry(container, entries.slice(at, size, "a fatbin entry"));
    at += size;
  }
  return container;
}

/// Whether the magic's first two bytes start within `size` bytes of `block`. One more byte must be readable.
/// The loop has no early exit, so that compilers vectorise it.
template <std::size_t size>
bool may_hold_magic(const char* block) {
  unsigned char seen = 0;
  for (std::size_t index = 0; index < size; ++index) {
    const unsigned char first = block[index] == fatbin_magic[0] ? 1 : 0;
    const unsigned char second = block[index + 1] == fatbin_magic[1] ? 1 : 0;
    seen |= first & second;
  }
  return seen != 0;
}

/// Where the signature starts in [begin, end) of `area`.
std::vector<std::uint64_t> find_signatures(std::string_view area, std::size_t begin, std::size_t end) {
  constexpr std::size_t block = 512;
  std::vector<std::uint64_t> found;
  for (std::size_t start = begin; start < end; start += block) {
    if (start + block < area.size() && !may_hold_magic<block>(area.data() + start)) continue;
    const std::string_view part =
        area.substr(start, std::min(block, end - start) + container_signature.size() - 1);
    for (std::size_t at = 0; (at = part.find(container_signature, at)) != std::string_view::npos; ++at) {
      found.push_back(start + at);
    }
  }
  return found;
}

/// Counts each entry that it visits off `budget`.
bool entries_fill_container(const ByteReader& area, std::uint64_t offset, std::uint64_t& budget) {
  if (!area.holds(offset, container_header_size)) return false;
  const std::uint64_t length = area.u64(offset + 8);
  if (length == 0 || !area.holds(offset + container_header_size, length)) return false;
  const ByteReader entries = area.slice(offset + container_header_size, length, "a fatbin");
  for (std::uint64_t at = 0; at < length;) {
    if (budget-- == 0) throw Error(Failure::input, "it holds too many broken fatbins that overlap");
    const std::uint64_t size = entry_size(entries, at);
    if (size == 0) return false;
    at += size;
  }
  return true;
}

bool entry_follows(const ByteReader& area, std::uint64_t offset) {
  const std::uint64_t entry = offset + container_header_size;
  return area.holds(entry, 4) && area.u16(entry + 2) == 0x0101;
}

}  // namespace

std::vector<Container> read_containers(std::string_view file, std::uint64_t offset, std::uint64_t length) {
  const ByteReader area(file.substr(0, offset + length), "the device code");
  std::vector<Container> containers;
  while ((offset = area.bytes().find_first_not_of('\0', offset)) != std::string_view::npos) {
    offset += containers.emplace_back(read_container(area, offset)).size;
  }
  return containers;
}

std::string container_header(std::uint64_t entry_bytes) {
  std::string header(container_signature);
  for (int shift = 0; shift < 64; shift += 8) header += static_cast<char>(entry_bytes >> shift);
  return header;
}

std::vector<std::string_view> entries_of(const Module& module, std::string_view file) {
  const ByteReader bytes(file, "the file");
  std::vector<std::string_view> entries;
  std::uint64_t at = module.offset + (module.bare ? 0 : container_header_size);
  for (const Image& image : module.images) {
    entries.push_back(bytes.slice(at, image.stored_bytes, "a fatbin entry").bytes());
    at += image.stored_bytes;
  }
  return entries;
}

SearchResult search_containers(std::string_view file, std::uint64_t offset, std::uint64_t length,
                               int threads) {
  constexpr std::uint64_t chunk = std::uint64_t{16} << 20;
  const ByteReader area(file.substr(0, offset + length), "the file");
  std::vector<std::vector<std::uint64_t>> hits((length + chunk - 1) / chunk);
  parallel_for(hits.size(), threads, [&](std::size_t index) {
    const std::uint64_t begin = offset + index * chunk;
    hits[index] = find_signatures(area.bytes(), begin, std::min(begin + chunk, area.size()));
  });

  SearchResult result;
  std::uint64_t budget = 1024 + length / 16;  // Keeps the work in proportion to the size.
  std::uint64_t next_free = offset;
  for (const auto& chunk_hits : hits) {
    for (const std::uint64_t hit : chunk_hits) {
      if (hit < next_free) continue;
      if (entries_fill_container(area, hit, budget)) {
        next_free = hit + result.containers.emplace_back(read_container(area, hit)).size;
      } else if (entry_follows(area, hit)) {
        result.broken.push_back(hit);
      }
    }
  }
  return result;
}

}  // namespace cuship::binary
