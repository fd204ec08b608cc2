#include "base/byte_reader.hpp"

#include "base/mapped_file.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(ByteReader, ReadsNumbersInEitherOrder) {
  EXPECT_EQ(ByteReader("\x01\x02\x03\xF4", "x").u32(0), 0xF4030201U);
  EXPECT_EQ(ByteReader("\x01\x02\x03\xF4", "x", ByteReader::Order::big).slice(2, 2, "y").u16(0), 0x03F4U);
}

TEST(ByteReader, RefusesWhatLiesOutsideEvenWhenSumsOverflow) {
  const ByteReader reader("12345678", "the header");
  EXPECT_THAT(error_from([&] { reader.u32(5); }).what(), HasSubstr("the header is cut short"));
  EXPECT_THROW(reader.u8(UINT64_MAX), Error);
  EXPECT_THROW(reader.slice(2, UINT64_MAX - 1, "a part"), Error);
  EXPECT_THROW(reader.table(0, std::uint64_t{1} << 62, 4, "a table"), Error);
  EXPECT_THROW(reader.rest(9, "the rest"), Error);
  EXPECT_THROW(reader.c_string(0), Error);
  EXPECT_EQ(reader.padded_string(6, 100), "78");
}

TEST(MappedFile, MapsFilesAndNamesWhatItCannot) {
  const Scratch scratch;
  EXPECT_EQ(MappedFile(scratch.write("some", "bytes")).bytes(), "bytes");
  EXPECT_THAT(MappedFile(scratch.write("empty", "")).bytes(), IsEmpty());
  EXPECT_THAT(error_from([&] { MappedFile(scratch / "absent").bytes(); }).what(), HasSubstr("absent"));
  EXPECT_EQ(error_from([&] { MappedFile(scratch.path()).bytes(); }).failure(), Failure::input);
}

}  // namespace cuship::test
