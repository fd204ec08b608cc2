// Containers that no compiler here writes, put together byte by byte.

#include "binary/fatbin.hpp"

#include "binary/binary.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

void put_number(std::string& bytes, std::size_t offset, std::uint64_t value, unsigned width) {
  for (unsigned index = 0; index < width; ++index)
    bytes[offset + index] = static_cast<char>(value >> (8 * index));
}

std::string made_entry(int kind, int arch, std::uint64_t flags, const std::string& payload) {
  std::string header(64, '\0');
  put_number(header, 0, 0x01010000 + kind, 4);
  put_number(header, 4, header.size(), 4);
  put_number(header, 8, payload.size(), 8);
  put_number(header, 28, arch, 4);
  put_number(header, 40, flags, 8);
  return header + payload;
}

std::string made_container(const std::string& entries) {
  std::string header("\x50\xED\x55\xBA\x01\x00\x10\x00........", 16);
  put_number(header, 8, entries.size(), 8);
  return header + entries;
}

std::string made_ptx_container() {
  return made_container(made_entry(1, 80, 0x11, ".visible .entry scale(\n)\n"));
}

}  // namespace

TEST(Fatbin, KeepsUnknownKindsAndFlagsAndAssumesKernels) {
  const std::string bytes =
      made_container(made_entry(16, 100, 0x11, "tile ir!") + made_entry(2, 90, 0x11 | 0x4000000, "opaque.."));
  const binary::Module module = binary::read_binary(bytes).value().modules.at(0);
  EXPECT_EQ(binary::image_name(module.images.at(0)), "kind16_100");
  EXPECT_FALSE(binary::target_of(module.images.at(0)));
  EXPECT_EQ(module.images.at(1).unknown_flags, 0x4000000U);
  EXPECT_TRUE(module.has_kernels);
}

TEST(Fatbin, AllowsOnlyZerosBetweenContainers) {
  const std::string one = made_ptx_container();
  EXPECT_EQ(binary::read_binary(one + std::string(13, '\0') + one).value().modules.size(), 2U);
  EXPECT_THAT(error_from([&] { binary::read_binary(one + std::string(16, 'x') + one); }).what(),
              HasSubstr("should start at offset"));
}

TEST(Fatbin, RefusesANewerVersionAndAnEntryThatOverruns) {
  std::string newer = made_ptx_container();
  newer[4] = 2;
  EXPECT_THAT(error_from([&] { binary::read_binary(newer); }).what(), HasSubstr("version 2"));
  std::string overrun = made_ptx_container();
  put_number(overrun, 16 + 8, UINT64_MAX - 63, 8);
  EXPECT_THAT(error_from([&] { binary::read_binary(overrun); }).what(), HasSubstr("does not fit"));
}

TEST(Fatbin, SearchFindsContainersAtEveryAlignment) {
  const std::string one = made_ptx_container();
  for (std::size_t offset = 0; offset < 1100; ++offset) {
    const std::string bytes = std::string(offset, '\x50') + one + std::string(offset % 2 * 600, '\xED');
    const auto found = binary::search_containers(bytes, 0, bytes.size(), 1).containers;
    ASSERT_EQ(found.size(), 1U) << offset;
    ASSERT_EQ(found[0].module.offset, offset);
  }
}

TEST(Fatbin, SearchFindsAContainerThatTwoThreadsShare) {
  const std::string bytes = std::string((16 << 20) - 3, 'x') + made_ptx_container() + made_ptx_container();
  EXPECT_EQ(binary::search_containers(bytes, 0, bytes.size(), 2).containers.size(), 2U);
}

TEST(Fatbin, SearchTellsChanceFromDamage) {
  const std::string chance = made_ptx_container().substr(0, 16) + std::string(500, 'x');
  const binary::SearchResult nothing = binary::search_containers(chance, 0, chance.size(), 1);
  EXPECT_TRUE(nothing.containers.empty() && nothing.broken.empty());
  const std::string cut = "data" + made_ptx_container().substr(0, 90);
  EXPECT_THAT(binary::search_containers(cut, 0, cut.size(), 1).broken, ElementsAre(4));
}

TEST(Fatbin, SearchRefusesBrokenContainersThatWouldTakeQuadraticTime) {
  // Each entry's payload is the header of a container that takes in all the later entries, and one byte more.
  constexpr std::size_t count = 2000;
  std::string bytes;
  for (std::size_t index = 0; index < count; ++index) {
    std::string header = made_container("");
    put_number(header, 8, (count - index - 1) * 80 + 1, 8);
    bytes += made_entry(1, 80, 0x11, header);
  }
  bytes += "tail";
  EXPECT_THAT(error_from([&] { binary::search_containers(bytes, 0, bytes.size(), 1); }).what(),
              HasSubstr("too many"));
}

TEST(Formats, OtherFilesAreNotBinaries) {
  using namespace std::string_literals;
  for (const std::string& bytes : {""s, "#!/bin/sh\n"s, "MZ is a postcode\n"s,
                                   "\x64\x86" + std::string(100, '\0'), "MZ\0"s + std::string(200, 'x')}) {
    EXPECT_FALSE(binary::read_binary(bytes)) << bytes;
  }
}

}  // namespace cuship::test
