#include "archive/zip_records.hpp"

#include <algorithm>
#include <chrono>

#include "archive/deflate.hpp"
#include "archive/writer.hpp"

namespace cuship::archive {
namespace {

constexpr std::uint64_t most_16 = 0xffff;
constexpr std::uint64_t most_32 = 0xffffffff;
constexpr int zip64_version = 45;
constexpr int made_on_unix = 3 << 8;

class Record {
 public:
  Record& u16(std::uint64_t value) { return put(std::min(value, most_16), 2); }
  /// A value that does not fit becomes all ones, which sends readers to its Zip64 field.
  Record& u32(std::uint64_t value) { return put(std::min(value, most_32), 4); }
  Record& u64(std::uint64_t value) { return put(value, 8); }
  Record& text(std::string_view more) {
    bytes += more;
    return *this;
  }
  Record& extra_field(int tag, const Record& field) {
    return field.bytes.empty() ? *this : u16(tag).u16(field.bytes.size()).text(field.bytes);
  }

  std::string bytes;

 private:
  Record& put(std::uint64_t value, int size) {
    put_little_endian(bytes, value, size);
    return *this;
  }
};

/// Whether the member needs Zip64 sizes. The local header is written before the data is compressed, so this
/// goes by the file's size, with room for deflate to grow it.
bool has_wide_sizes(const ZipMember& member) { return member.size + member.size / 256 >= most_32; }

/// The date in the high half and the time in the low, in UTC so that the time zone does not show.
std::uint32_t dos_time(std::int64_t timestamp) {
  using namespace std::chrono;
  constexpr std::int64_t end_of_2107 = 4'354'819'198;
  const sys_seconds time{seconds(std::clamp(timestamp, default_timestamp, end_of_2107))};
  const year_month_day date(floor<days>(time));
  const auto second = static_cast<unsigned>((time - floor<days>(time)).count());
  return static_cast<unsigned>(int{date.year()} - 1980) << 25 | unsigned{date.month()} << 21 |
         unsigned{date.day()} << 16 | second / 3600 << 11 | second / 60 % 60 << 5 | second % 60 / 2;
}

std::string zip_name(const Entry& entry) { return entry.name + (entry.type == EntryType::folder ? "/" : ""); }

std::uint32_t external_attributes(const Entry& entry) {
  constexpr std::uint32_t dos_folder = 0x10;
  if (entry.type == EntryType::folder) return (0040000 | entry.mode) << 16 | dos_folder;
  return ((entry.type == EntryType::link ? 0120000 : 0100000) | entry.mode) << 16;
}

/// Writes the fields from "version needed" to the time, which the local and the central header share.
Record& put_description(Record& record, const ZipMember& member) {
  constexpr int has_descriptor = 1 << 3;
  constexpr int utf8_name = 1 << 11;
  return record.u16(has_wide_sizes(member) || member.offset >= most_32 ? zip64_version : 20)
      .u16(utf8_name | (member.streamed ? has_descriptor : 0))
      .u16(member.deflated ? 8 : 0)
      .u32(dos_time(member.timestamp));
}

std::string extra_fields(const ZipMember& member, const Record& zip64) {
  Record unix_time;
  // In an ASCII locale, unzip escapes a UTF-8 name if its member has any extra field.
  const bool is_ascii =
      std::ranges::all_of(member.entry->name, [](unsigned char byte) { return byte < 0x80; });
  if (is_ascii && member.timestamp <= 0x7fffffff) unix_time.text("\x01").u32(member.timestamp);
  return Record().extra_field(0x0001, zip64).extra_field(0x5455, unix_time).bytes;
}

}  // namespace

std::string zip_local_header(const ZipMember& member) {
  Record record;
  Record zip64;
  put_description(record.u32(0x04034b50), member);
  if (has_wide_sizes(member)) {
    record.u32(member.streamed ? 0 : member.crc).u32(most_32).u32(most_32);
    zip64.u64(member.streamed ? 0 : member.size).u64(member.streamed ? 0 : member.packed_size);
  } else if (member.streamed) {
    record.u32(0).u32(0).u32(0);
  } else {
    record.u32(member.crc).u32(member.packed_size).u32(member.size);
  }
  const std::string name = zip_name(*member.entry);
  const std::string extra = extra_fields(member, zip64);
  return record.u16(name.size()).u16(extra.size()).text(name).text(extra).bytes;
}

std::string zip_data_descriptor(const ZipMember& member) {
  Record record;
  record.u32(0x08074b50).u32(member.crc);
  if (has_wide_sizes(member)) return record.u64(member.packed_size).u64(member.size).bytes;
  return record.u32(member.packed_size).u32(member.size).bytes;
}

std::string zip_central_header(const ZipMember& member) {
  Record record;
  Record zip64;
  put_description(record.u32(0x02014b50).u16(made_on_unix | zip64_version), member).u32(member.crc);
  if (has_wide_sizes(member) || member.offset >= most_32) {
    record.u32(most_32).u32(most_32);
    zip64.u64(member.size).u64(member.packed_size);
  } else {
    record.u32(member.packed_size).u32(member.size);
  }
  if (member.offset >= most_32) zip64.u64(member.offset);
  const std::string name = zip_name(*member.entry);
  const std::string extra = extra_fields(member, zip64);
  record.u16(name.size()).u16(extra.size()).u16(0).u16(0).u16(0);  // No comment, disk or text flag.
  return record.u32(external_attributes(*member.entry)).u32(member.offset).text(name).text(extra).bytes;
}

std::string zip_end_records(std::uint64_t count, std::uint64_t offset, std::uint64_t size) {
  Record record;
  if (count >= most_16 || offset >= most_32 || size >= most_32) {
    record.u32(0x06064b50).u64(44).u16(made_on_unix | zip64_version).u16(zip64_version).u32(0).u32(0);
    record.u64(count).u64(count).u64(size).u64(offset);
    record.u32(0x07064b50).u32(0).u64(offset + size).u32(1);
  }
  return record.u32(0x06054b50).u16(0).u16(0).u16(count).u16(count).u32(size).u32(offset).u16(0).bytes;
}

}  // namespace cuship::archive
