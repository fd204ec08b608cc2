#include "archive/trees.hpp"
#include "base/sha256.hpp"

namespace cuship::test {
namespace {

using namespace archive;

void read_everything(const fs::path& file, const Limits& limits = {}) {
  read_nested(
      file, [](Member& member) { member.read_all(); }, limits);
}

/// An archive of one member, `name`, which holds `inner`.
fs::path wrapped(const Scratch& scratch, const std::string& outer, const std::string& name,
                 const fs::path& inner) {
  return write_archives({file_entry(scratch, name, read_file(inner))}, {scratch / outer})[0].path;
}

TEST(Reader, ListsTypesModesTargetsAndSums) {
  const Scratch scratch;
  for (const std::string& format : every_format) {
    const auto members =
        list_archive(write_archives(library_chain(scratch), {scratch / ("x." + format)})[0].path);
    ASSERT_EQ(members.size(), 4U);
    EXPECT_EQ(members[0].entry.type, EntryType::folder);
    EXPECT_EQ(members[1].entry.target, "libx.so.0");
    EXPECT_EQ(members[3].entry.mode, 0755U);
    EXPECT_EQ(members[3].entry.size, 7U);
    EXPECT_EQ(members[3].sha256, sha256("library"));
  }
}

TEST(Reader, PeekingLeavesTheBytesToRead) {
  const Scratch scratch;
  const std::string content = Contents(7).mixed(700'000);
  write_archives({file_entry(scratch, "a", content)}, {scratch / "x.zip"});
  std::string seen;
  read_archive(scratch / "x.zip", [&](Member& member) {
    EXPECT_EQ(member.peek(4), content.substr(0, 4));
    EXPECT_EQ(member.peek(300'000).size(), 300'000U);
    seen = member.read_all();
  });
  EXPECT_TRUE(seen == content);
}

TEST(Reader, ReadsAnArchiveWithNoMembers) {
  const Scratch scratch;
  for (const std::string& format : every_format) {
    EXPECT_THAT(members_of(write_archives({}, {scratch / ("x." + format)})[0].path), IsEmpty()) << format;
  }
}

TEST(Reader, OpensACondaPackage) {
  const Scratch scratch;
  write_archives({file_entry(scratch, "lib/libx.so", "library")}, {scratch / "pkg.tar.zst"});
  fs::rename(wrapped(scratch, "x.zip", "pkg-x.tar.zst", scratch / "pkg.tar.zst"), scratch / "x.conda");
  Strings seen;
  read_nested(scratch / "x.conda", [&](Member& member) {
    seen = {member.container, member.entry.name, member.read_all()};
  });
  EXPECT_THAT(seen, ElementsAre("pkg-x.tar.zst", "lib/libx.so", "library"));
  extract_archive(scratch / "x.conda", scratch / "out");
  EXPECT_EQ(read_file(scratch / "out/lib/libx.so"), "library");
}

TEST(Reader, StopsAtEachLimit) {
  const Scratch scratch;
  const std::string zeros(100'000, '\0');
  write_archives({file_entry(scratch, "a", zeros), file_entry(scratch, "b", zeros)}, {scratch / "1.tar.gz"});
  const fs::path file =
      wrapped(scratch, "3.tar", "2.zip", wrapped(scratch, "2.zip", "1.tar.gz", scratch / "1.tar.gz"));
  const auto refusal = [&](const Limits& limits) {
    return std::string(error_from([&] { read_everything(file, limits); }).what());
  };
  read_everything(file);
  EXPECT_THAT(refusal({.member_bytes = 99'999}), HasSubstr("a unpacks to 100.0 kB"));
  EXPECT_THAT(refusal({.total_bytes = 150'000}), HasSubstr("limit of 150.0 kB"));
  EXPECT_THAT(refusal({.entries = 3}), HasSubstr("more members"));
  EXPECT_THAT(refusal({.nesting = 2}), HasSubstr("nest deeper"));
}

TEST(Reader, RefusesTruncatedAndDamagedArchives) {
  const Scratch scratch;
  const Entries entries{file_entry(scratch, "a", Contents(8).noise(100'000))};
  for (const std::string format : {"zip", "tar.gz", "tar.zst", "tar.xz"}) {
    const std::string whole = read_file(write_archives(entries, {scratch / ("x." + format)})[0].path);
    std::string flipped = whole;
    flipped[50'000] ^= 1;  // In stored bytes, where only the checksum can tell.
    for (const std::string& bytes :
         {flipped, whole.substr(0, 3), whole.substr(0, 50'000), whole.substr(0, whole.size() - 4)}) {
      const fs::path file = scratch.write("bad." + format, bytes);
      SCOPED_TRACE(format + " of " + std::to_string(bytes.size()));
      const Error error = error_from([&] { read_everything(file); });
      EXPECT_EQ(error.failure(), Failure::input);
      EXPECT_EQ(error.findings()[0].location.file, to_text(file));
    }
  }
}

TEST(Reader, RefusesWhatIsNoArchive) {
  const Scratch scratch;
  for (const fs::path& file :
       {scratch.write("empty.zip", ""), scratch.write("page.tar.gz", std::string(2000, '<')),
        scratch / "absent.zip", scratch.path()}) {
    SCOPED_TRACE(to_text(file));
    EXPECT_EQ(error_from([&] { read_everything(file); }).failure(), Failure::input);
  }
}

TEST(Reader, SurvivesDamageAnywhere) {
  const Scratch scratch;
  Contents contents(9);
  int refused = 0;
  for (const std::string& format : every_format) {
    const std::string whole =
        read_file(write_archives(library_chain(scratch), {scratch / ("x." + format)})[0].path);
    for (int round = 0; round < 100; ++round) {
      std::string bytes = whole;
      bytes[contents.below(bytes.size())] = contents.noise(1)[0];
      try {
        read_everything(scratch.write("bad", bytes));
      } catch (const Error& error) {
        EXPECT_EQ(error.failure(), Failure::input);
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 250);
}

}  // namespace
}  // namespace cuship::test
