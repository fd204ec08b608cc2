#include "archive/checks.hpp"
#include "archive/deflate.hpp"
#include "archive/incompressible.hpp"
#include "archive/trees.hpp"
#include "base/sha256.hpp"

namespace cuship::test {
namespace {

using namespace archive;

std::size_t files_in(const fs::path& folder) {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator(folder), {}));
}

TEST(Writer, StoresOneFileAndTwoLinksInTheOrderThat7ZipTakes) {
  const Scratch scratch;
  for (const std::string& format : every_format) {
    const Written written =
        write_archives(library_chain(scratch), {scratch / ("new/x." + format)}, {.prefix = "x/1/"})[0];
    EXPECT_THAT(shapes_of(members_of(written.path)),
                ElementsAre("x/", "x/1/", "x/1/lib/", "x/1/lib/libx.so.0.1", "x/1/lib/libx.so -> libx.so.0",
                            "x/1/lib/libx.so.0 -> libx.so.0.1"));
    EXPECT_EQ(written.bytes, fs::file_size(written.path));
    EXPECT_EQ(written.sha256, sha256_file(written.path));
    EXPECT_THAT(written.findings, IsEmpty());
  }
}

// The files are too short to compress, so that the sums hold for every version of libdeflate.
TEST(Writer, GivesTheSameBytesOnEveryPlatform) {
  const Scratch scratch;
  Entries entries = library_chain(scratch);
  entries.push_back(file_entry(scratch, "données/日本語 " + std::string(120, 'n'), "text\r\n"));
  entries.push_back(link_entry("é", entries.back().name));
  const auto written = write_archives(entries, {scratch / "x.zip", scratch / "x.tar"},
                                      {.timestamp = 1'700'000'001, .verify = true});
  EXPECT_EQ(written[0].sha256, "d8b3b62f4e9e266abba81cdce533996204c434291468e1af4c5fe7ddad6f9ffa");
  EXPECT_EQ(written[1].sha256, "444d43c8cf297f7a72e1e125de14e2c55398d3ee0280b82a2a2eb780f463c72b");
}

TEST(Writer, GivesTheSameBytesForAnyThreadCountAndOrder) {
  const Scratch scratch;
  Entries entries = library_chain(scratch);
  const std::string block = Contents(2).mixed(200'000);
  std::string large;
  while (large.size() < 2 * chunk_size + 1000)
    large += block + std::string(300'000 + large.size() % 97, '\0');
  entries.push_back(file_entry(scratch, "large", large));
  for (const std::string& format : every_format) {
    const Effort effort = format == "tar.xz" ? Effort::fast : Effort::normal;
    const std::string alone =
        write_archives(entries, {scratch / ("1." + format)}, {.effort = effort})[0].sha256;
    std::reverse(entries.begin(), entries.end());
    EXPECT_EQ(
        write_archives(entries, {scratch / ("5." + format)}, {.threads = 5, .effort = effort})[0].sha256,
        alone)
        << format;
  }
}

TEST(Writer, JoinsChunksAtEveryKindOfBoundary) {
  const Scratch scratch;
  Contents contents(3);
  const std::string bytes = contents.mixed(2 * chunk_size);
  // In a tar, the header and the two closing blocks move the boundary.
  for (const std::size_t size : {chunk_size - 1536, chunk_size - 513, chunk_size - 512, chunk_size - 1,
                                 chunk_size, chunk_size + 1, 2 * chunk_size}) {
    const Entries entries{file_entry(scratch, "a", bytes.substr(bytes.size() - size))};
    for (const Written& written :
         write_archives(entries, {scratch / "x.zip", scratch / "x.tar.gz"}, {.threads = 2})) {
      EXPECT_THAT(compare_archive(written.path, entries), IsEmpty()) << size;
    }
  }
}

TEST(Writer, MoreEffortGivesASmallerArchive) {
  const Scratch scratch;
  Contents contents(4);
  std::string text;
  while (text.size() < 200'000)
    text += "mov r" + std::to_string(contents.below(40)) + ", " + std::to_string(contents.below(9)) + ";\n";
  const Entries entries{file_entry(scratch, "a.ptx", text)};
  for (const std::string format : {"zip", "tar.gz", "tar.zst", "tar.xz"}) {
    const auto size_at = [&](Effort effort) {
      return write_archives(entries, {scratch / ("x." + format)}, {.effort = effort, .verify = true})[0]
          .bytes;
    };
    EXPECT_LT(size_at(Effort::best), size_at(Effort::fast)) << format;
  }
}

TEST(Writer, ZstdHasAChecksumAndMatchesAtLongRange) {
  const Scratch scratch;
  const std::string noise = Contents(5).noise(6'000'000);
  const Written written =
      write_archives({file_entry(scratch, "a", noise + noise)}, {scratch / "x.tar.zst"})[0];
  EXPECT_LT(written.bytes, 6'100'000U);
  constexpr int checksum_flag = 4;
  EXPECT_NE(read_file(written.path)[4] & checksum_flag, 0);
}

TEST(Deflater, StoresNoiseButNotNoiseThatRepeats) {
  Contents contents(6);
  const std::string bytes = std::string(65536, 'a') + contents.noise(131072) + contents.skewed(65536);
  const std::vector<archive::Run> runs = split_by_compressibility(bytes);
  ASSERT_EQ(runs.size(), 3U);
  EXPECT_TRUE(!runs[0].incompressible && runs[1].incompressible && !runs[2].incompressible);
  EXPECT_EQ(runs[1].bytes.size(), 131072U);

  for (const std::size_t period : {256, 1000, 16384, 30000}) {
    const std::string pattern = contents.noise(period);
    std::string repeated;
    while (repeated.size() < 1'000'000) repeated += pattern;
    std::string packed;
    Deflater(Effort::normal).compress(repeated, true, packed);
    EXPECT_LT(packed.size(), 70'000U) << period;
  }
}

TEST(Writer, AFileThatChangesOrVanishesKeepsEveryEarlierArchive) {
  const std::function<void(const fs::path&)> accidents[] = {
      [](const fs::path& file) { write_file(file, "longer content"); },
      [](const fs::path& file) { write_file(file, "short"); },
      [](const fs::path& file) {
        fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(5));
      },
      [](const fs::path& file) { fs::remove(file); }};
  for (const auto& accident : accidents) {
    const Scratch scratch;
    const fs::path file = scratch.write("stage/a", "content");
    const Entries entries = list_folder(scratch / "stage").entries;
    const std::vector outputs{scratch.write("out/x.zip", "earlier"), scratch / "out/x.tar.zst"};
    // After the first archive is complete.
    const WriteOptions options{.threads = 2, .on_progress = [&](double) { accident(file); }};
    const Error error = error_from([&] { write_archives(entries, outputs, options); });
    EXPECT_EQ(error.failure(), Failure::system);
    EXPECT_EQ(error.findings()[0].location.file, to_text(file));
    EXPECT_EQ(read_file(outputs[0]), "earlier");
    EXPECT_EQ(files_in(scratch / "out"), 1U);
  }
}

TEST(Writer, AnArchiveThatFailsItsReadBackIsNotKept) {
  const Scratch scratch;
  const Entries entries{file_entry(scratch, "a", "before")};
  const WriteOptions options{.verify = true,
                             .on_progress = [&](double) { write_file(entries[0].source, "after!"); }};
  const Error error = error_from([&] { write_archives(entries, {scratch / "out/x.zip"}, options); });
  EXPECT_EQ(error.failure(), Failure::check);
  EXPECT_THAT(to_string(error.findings()[0]), HasSubstr("x.zip: error: a differs from its source at byte 0"));
  EXPECT_EQ(files_in(scratch / "out"), 0U);
}

TEST(Writer, RefusesBadRequestsBeforeWriting) {
  const Scratch scratch;
  const auto refusal = [&](const Entries& entries, const std::vector<fs::path>& outputs,
                           const std::string& prefix = "") {
    return std::string(error_from([&] { write_archives(entries, outputs, {.prefix = prefix}); }).what());
  };
  const fs::path zip = scratch / "x.zip";
  EXPECT_THAT(refusal({}, {zip, scratch / "x.rar"}), HasSubstr("extension"));
  EXPECT_THAT(refusal({}, {zip, scratch / "./x.zip"}), HasSubstr("twice"));
  EXPECT_THAT(refusal({folder_entry("a\\b")}, {zip}), HasSubstr("backslash"));
  for (const std::string prefix : {"/abs", "../up", "a/../b", "C:/x"})
    EXPECT_THAT(refusal({}, {zip}, prefix), HasSubstr("prefix"));
  EXPECT_EQ(files_in(scratch.path()), 0U);
}

TEST(Compare, NamesEachKindOfDifference) {
  const Scratch scratch;
  const Entries packed{file_entry(scratch, "bytes", "abc"), file_entry(scratch, "extra", ""),
                       link_entry("link", "bytes"),         file_entry(scratch, "mode", ""),
                       file_entry(scratch, "size", "1"),    folder_entry("type")};
  const Entries expected{file_entry(scratch, "bytes", "abd"), file_entry(scratch, "lost", ""),
                         link_entry("link", "mode"),          file_entry(scratch, "mode", "", 0755),
                         file_entry(scratch, "size", "12"),   file_entry(scratch, "type", "")};
  for (const Written& written : write_archives(packed, {scratch / "x.zip", scratch / "x.tar.zst"})) {
    Strings messages;
    for (const Finding& finding : compare_archive(written.path, expected))
      messages.push_back(finding.message);
    EXPECT_THAT(
        messages,
        ElementsAre("bytes differs from its source at byte 2", "extra should not be in the archive",
                    "mode has mode 0644, not 0755", "size has 1 bytes, not 2", "type is a folder, not a file",
                    "link leads to bytes, not to mode", "lost is missing from the archive"));
  }
}

}  // namespace
}  // namespace cuship::test
