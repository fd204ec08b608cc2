#pragma once

// The records of a zip file, after PKWARE's APPNOTE 6.3. Numbers are little-endian.
//
//   for each member:  local header, data, and a data descriptor if the header could not know the sizes
//   for each member:  central header
//   Zip64 end record and locator, if a count or an offset needs them
//   end record

#include <cstdint>
#include <string>

#include "archive/entry.hpp"

namespace cuship::archive {

struct ZipMember {
  const Entry* entry = nullptr;
  std::int64_t timestamp = 0;
  bool deflated = false;
  bool streamed = false;  ///< Its local header is written before `crc` and `packed_size` are known.
  std::uint32_t crc = 0;
  std::uint64_t size = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t offset = 0;  ///< Of its local header.
};

std::string zip_local_header(const ZipMember& member);
std::string zip_data_descriptor(const ZipMember& member);
std::string zip_central_header(const ZipMember& member);
/// What follows a central directory of `count` headers and `size` bytes at `offset`.
std::string zip_end_records(std::uint64_t count, std::uint64_t offset, std::uint64_t size);

}  // namespace cuship::archive
