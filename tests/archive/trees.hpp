#pragma once

// Entries and file contents for the archive tests.

#include <bit>
#include <random>

#include "archive/extract.hpp"
#include "archive/listing.hpp"
#include "archive/writer.hpp"
#include "support/support.hpp"

namespace cuship::test {

inline const Strings every_format{"zip", "tar", "tar.gz", "tar.zst", "tar.xz"};

inline archive::Entry file_entry(const Scratch& scratch, const std::string& name, const std::string& content,
                                 std::uint32_t mode = 0644) {
  return {.name = name,
          .mode = mode,
          .size = content.size(),
          .source = scratch.write("sources/" + random_token(), content)};
}

inline archive::Entry link_entry(const std::string& name, const std::string& target) {
  return {.name = name, .type = archive::EntryType::link, .mode = 0777, .target = target};
}

inline archive::Entry folder_entry(const std::string& name) {
  return {.name = name, .type = archive::EntryType::folder, .mode = 0755};
}

/// A library behind two links.
inline archive::Entries library_chain(const Scratch& scratch) {
  return {folder_entry("lib"), link_entry("lib/libx.so", "libx.so.0"),
          link_entry("lib/libx.so.0", "libx.so.0.1"),
          file_entry(scratch, "lib/libx.so.0.1", "library", 0755)};
}

/// "name", "name/" or "name -> target" for each.
inline Strings shapes_of(const archive::Entries& entries) {
  Strings shapes;
  for (const archive::Entry& entry : entries) {
    shapes.push_back(entry.name + (entry.type == archive::EntryType::folder ? "/" : "") +
                     (entry.target.empty() ? "" : " -> " + entry.target));
  }
  return shapes;
}

/// In stored order.
inline archive::Entries members_of(const fs::path& file) {
  archive::Entries members;
  archive::read_archive(file, [&](archive::Member& member) { members.push_back(member.entry); });
  return members;
}

/// Contents that are the same for a seed on every platform.
class Contents {
 public:
  explicit Contents(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string noise(std::size_t size) {
    std::string bytes(size + 8, '\0');
    for (std::size_t at = 0; at < size; at += 8) {
      const std::uint64_t word = random_();
      std::copy_n(reinterpret_cast<const char*>(&word), 8, &bytes[at]);
    }
    bytes.resize(size);
    return bytes;
  }

  /// Bytes of very unequal frequencies, which get deflate's longest codes.
  std::string skewed(std::size_t size) {
    std::string bytes = noise(size);
    for (char& byte : bytes) byte = static_cast<char>(std::countr_zero(random_()) * 4 + (byte & 3));
    return bytes;
  }

  /// Stretches of noise, zeros, skewed bytes and repeats, as a CUDA library has.
  std::string mixed(std::size_t size) {
    std::string bytes = noise(16);
    while (bytes.size() < size) {
      const std::size_t length = 1 + below(std::size_t{2} << below(17));
      const std::size_t kind = below(8);
      if (kind < 3) bytes += noise(length);
      if (kind == 3) bytes.append(length, '\0');
      if (kind == 4) bytes += skewed(length / 4);
      if (kind > 4)
        bytes += bytes.substr(bytes.size() - 1 - below(std::min<std::size_t>(bytes.size(), 40'000)), length);
    }
    bytes.resize(size);
    return bytes;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace cuship::test
