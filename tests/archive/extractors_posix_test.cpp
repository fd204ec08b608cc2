// What cuship writes, read by other programs; and what they write, read by cuship.

#include <fmt/format.h>

#include <fstream>

#include "archive/checks.hpp"
#include "archive/deflate.hpp"
#include "archive/trees.hpp"
#include "archive/zip_records.hpp"
#include "base/sha256.hpp"

namespace cuship::test {
namespace {

using namespace archive;

/// One line for everything under `folder`, by the file system alone.
Strings snapshot(const fs::path& folder) {
  Strings lines;
  for (const fs::directory_entry& item : fs::recursive_directory_iterator(folder)) {
    const std::string name = to_text(item.path().lexically_relative(folder));
    if (item.is_symlink()) {
      lines.push_back(name + " -> " + to_text(fs::read_symlink(item)));
    } else if (item.is_directory()) {
      lines.push_back(name + "/");
    } else {
      const auto owner = static_cast<unsigned>(item.status().permissions() & fs::perms::owner_all);
      lines.push_back(fmt::format("{} {:o} {}", name, owner, sha256_file(item)));
    }
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

void grow_tree(const fs::path& folder, Contents& contents, int depth) {
  const Strings stems{"plain", "with space", "données", "日本語", "-dash", "it's", std::string(150, 'n')};
  fs::create_directories(folder);
  for (std::size_t i = 0, count = depth == 0 ? 8 : contents.below(5); i < count; ++i) {
    const std::string name = stems[contents.below(stems.size())] + std::to_string(i);
    if (depth < 3 && contents.below(3) == 0) {
      grow_tree(folder / name, contents, depth + 1);
      continue;
    }
    write_file(folder / name, contents.mixed(contents.below(std::size_t{1} << contents.below(20))));
    fs::permissions(folder / name, static_cast<fs::perms>(std::array{0644, 0755, 0444}[contents.below(3)]));
    if (contents.below(2) == 0) continue;
    // The chain runs against the order of the names, which 7-Zip would refuse.
    fs::create_symlink(name, folder / (name + ".a"));
    fs::create_symlink(name + ".a", folder / (name + ".b"));
  }
}

std::vector<Strings> extractors_for(const std::string& file) {
  const std::string zip_python = "import sys, zipfile; assert zipfile.ZipFile(sys.argv[1]).testzip() is None";
  // As a stream, which fails on a gzip of several members.
  const std::string tar_python = "import sys, tarfile; tarfile.open(sys.argv[1], 'r|*').extractall('out')";
  std::vector<Strings> commands{{"bsdtar", "-xf", file, "-C", "out"}};
  if (file.ends_with(".zip")) {
    commands.push_back({"sh", "-c", R"(python3 -c "$0" "$1" && unzip -q "$1" -d out)", zip_python, file});
    commands.push_back({"7zz", "x", "-oout", file});
    return commands;
  }
  commands.push_back({"tar", "-xf", file, "-C", "out"});
  if (file.ends_with(".zst")) return commands;
  commands.push_back({"python3", "-c", tar_python, file});
  commands.push_back({"sh", "-c", R"(7zz x -so "$0" >inner.tar && 7zz x -oout inner.tar)", file});
  return commands;
}

class RandomTree : public testing::TestWithParam<unsigned> {};

TEST_P(RandomTree, ComesBackFromEveryExtractor) {
  const Scratch scratch;
  Contents contents(GetParam());
  grow_tree(scratch / "stage", contents, 0);
  fs::create_directories(scratch / "stage/empty/inner");
  fs::create_directory_symlink("empty", scratch / "stage/folder link");
  scratch.write("stage/large", contents.mixed(GetParam() == 1 ? chunk_size + 12345 : 500'000));
  const Strings expected = snapshot(scratch / "stage");

  const std::vector outputs{scratch / "x.zip", scratch / "x.tar.gz", scratch / "x.tar.zst",
                            scratch / "x.tar.xz"};
  const WriteOptions options{
      .threads = 2, .effort = GetParam() == 2 ? Effort::normal : Effort::fast, .verify = true};
  for (const Written& written : write_archives(list_folder(scratch / "stage").entries, outputs, options)) {
    for (const Strings& argv : extractors_for(to_text(written.path))) {
      scratch.make_empty("out");
      const ProcessResult result =
          run({.argv = argv, .folder = scratch.path(), .env = {{"LC_ALL", "C.UTF-8"}}});
      ASSERT_TRUE(result.ok()) << join(argv, " ") << "\n" << result.output;
      EXPECT_EQ(snapshot(scratch / "out"), expected) << join(argv, " ");
    }
    scratch.make_empty("out");
    extract_archive(written.path, scratch / "out");
    EXPECT_EQ(snapshot(scratch / "out"), expected) << written.path;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTree, testing::Values(1, 2, 3));

TEST(Extractors, ZlibInflatesManySmallChunksJoined) {
  const Scratch scratch;
  Contents contents(10);
  std::string original;
  std::string packed;
  for (const Effort effort : {Effort::fast, Effort::normal, Effort::best}) {
    Deflater deflater(effort);
    for (int i = 0; i < 300; ++i) {
      const std::size_t size =
          contents.below(std::size_t{2} << contents.below(effort == Effort::best ? 14 : 18));
      const std::string chunk = i % 3 == 0 ? contents.skewed(size) : contents.mixed(size);
      deflater.compress(chunk, false, packed);
      original += chunk;
    }
  }
  Deflater(Effort::normal).compress("", true, packed);
  scratch.write("packed", packed);
  EXPECT_EQ(scratch.must_run({"python3", "-c",
                              "import hashlib, zlib; print(hashlib.sha256(zlib.decompress(open('packed', "
                              "'rb').read(), -15)).hexdigest())"}),
            sha256(original) + "\n");
}

TEST(Extractors, PythonSeesUtf8NamesAndTheTime) {
  const Scratch scratch;
  // The second has a combining accent, which libarchive composes when it reads a zip.
  const Entries entries{file_entry(scratch, "\u00e9", "1"), file_entry(scratch, "e\u0301", "2")};
  write_archives(entries, {scratch / "x.zip"}, {.timestamp = 1'709'210'096, .verify = true});
  EXPECT_EQ(scratch.must_run({"python3", "-c",
                              "import zipfile; z = zipfile.ZipFile('x.zip'); print(ascii(z.namelist()), "
                              "z.infolist()[0].date_time)"}),
            "['e\\u0301', '\\xe9'] (2024, 2, 29, 12, 34, 56)\n");
}

TEST(Extractors, UnzipKeepsUtf8NamesInAnAsciiLocale) {
  const Scratch scratch;
  write_archives({file_entry(scratch, "caf\u00e9/\u65e5", "1")}, {scratch / "x.zip"});
  scratch.must_run({"env", "LC_ALL=C", "unzip", "-q", "x.zip", "-d", "out"});
  EXPECT_EQ(read_file(scratch / "out/caf\u00e9/\u65e5"), "1");
}

TEST(Extractors, AZipWithItsSizesFirstHasNoDataDescriptor) {
  const Scratch scratch;
  const Entries entries{file_entry(scratch, "large", std::string(9'000'000, 'x')),
                        file_entry(scratch, "small", "1")};
  write_archives(entries, {scratch / "x.zip"}, {.threads = 2, .verify = true, .sizes_first = true});
  scratch.must_run({"unzip", "-t", "x.zip"});  // It holds each local header to the central one.
  EXPECT_EQ(scratch.must_run(
                {"python3", "-c",
                 "import zipfile; print([m.flag_bits & 8 for m in zipfile.ZipFile('x.zip').infolist()])"}),
            "[0, 0]\n");
}

TEST(Zip64, HoldsMoreThan65535Members) {
  const Scratch scratch;
  Entries entries(66'000, file_entry(scratch, "", "x"));
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].name = std::to_string(i);
  write_archives(entries, {scratch / "x.zip"}, {.threads = 2});
  EXPECT_THAT(scratch.must_run({"unzip", "-Zt", "x.zip"}), HasSubstr("66000 files"));
  EXPECT_THAT(scratch.must_run({"7zz", "t", "x.zip"}), HasSubstr("Files: 66000"));
  EXPECT_EQ(members_of(scratch / "x.zip").size(), 66'000U);
}

TEST(Zip64, HoldsAMemberOfMoreThan4GiB) {
  const Scratch scratch;
  Entries entries{file_entry(scratch, "huge", "start"), file_entry(scratch, "later", "text")};
  entries[0].size = 4'300'000'000;
  fs::resize_file(entries[0].source, entries[0].size);
  write_archives(entries, {scratch / "x.zip"}, {.threads = 2, .effort = Effort::fast});
  EXPECT_THAT(scratch.must_run({"7zz", "l", "x.zip"}), HasSubstr("4300000004"));
  EXPECT_THAT(scratch.must_run({"unzip", "-l", "x.zip"}), HasSubstr("4300000000"));
  EXPECT_EQ(scratch.must_run({"unzip", "-p", "x.zip", "later"}), "text");
  EXPECT_EQ(members_of(scratch / "x.zip")[0].size, entries[0].size);
}

// A hole in the file stands for the 5 GB of earlier members.
TEST(Zip64, HoldsAMemberPast4GiB) {
  const Scratch scratch;
  const Entry entry{.name = "far"};
  const ZipMember member{
      .entry = &entry, .crc = Crc::of("text").value, .size = 4, .packed_size = 4, .offset = 5'000'000'000};
  const std::string data = zip_local_header(member) + "text";
  const std::string directory = zip_central_header(member);
  std::ofstream stream(scratch / "x.zip");
  stream << "PK\x03\x04";
  stream.seekp(static_cast<std::streamoff>(member.offset));
  stream << data << directory << zip_end_records(1, member.offset + data.size(), directory.size())
         << std::flush;
  EXPECT_EQ(scratch.must_run({"unzip", "-p", "x.zip", "far"}), "text");
  EXPECT_EQ(
      scratch.must_run({"python3", "-c", "import zipfile; print(zipfile.ZipFile('x.zip').read('far'))"}),
      "b'text'\n");
  EXPECT_EQ(list_archive(scratch / "x.zip")[0].sha256, sha256("text"));
}

TEST(Reader, ReadsWhatOtherProgramsWrite) {
  const Scratch scratch;
  Contents contents(11);
  grow_tree(scratch / "stage", contents, 0);
  fs::create_hard_link(scratch.write("stage/first", "twice"), scratch / "stage/second");
  scratch.must_run({"sh", "-ec", R"(
    export LC_ALL=C.UTF-8
    tar -cf a.tar -C stage . && tar --format=pax -cf b.tar -C stage .
    bsdtar -cjf c.tar.bz2 -C stage . && bsdtar --format zip -cf d.whl -C stage .
    { head -c 2000 a.tar | gzip && tail -c +2001 a.tar | gzip; } >e.tar.gz)"});
  for (const std::string name : {"a.tar", "b.tar", "c.tar.bz2", "d.whl", "e.tar.gz"}) {
    extract_archive(scratch / name, scratch / ("out-" + name));
    EXPECT_EQ(snapshot(scratch / ("out-" + name)), snapshot(scratch / "stage")) << name;
    const auto members = list_archive(scratch / name);
    EXPECT_EQ(std::count_if(members.begin(), members.end(),
                            [](const auto& m) { return m.sha256 == sha256("twice"); }),
              2);
  }
}

TEST(Extract, NothingReachesOutsideTheFolder) {
  const Scratch scratch;
  const fs::path maker = scratch.write("make.py", R"(import sys, tarfile
with tarfile.open('bad.tar', 'w') as tar:
    for word in sys.argv[1:]:
        name, kind, target = (word + '||').split('|')[:3]
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind.encode() or b'0', target
        tar.addfile(member)
)");
  const std::string outside = to_text(scratch / "outside");
  fs::create_directories(outside);
  const std::vector<Strings> cases{{"../outside/x"},   {outside + "/x"},      {"a|2|../outside", "a/x"},
                                   {"a|2|" + outside}, {"a|2|.", "a/b|2|.."}, {"d/up|2|..", "b|2|d/up/.."},
                                   {"a|1|../make.py"}, {"a|1|absent"},        {"a", "a/b"}};
  for (const Strings& members : cases) {
    SCOPED_TRACE(join(members, " "));
    Strings argv{"python3", "-S", to_text(maker)};
    argv.insert(argv.end(), members.begin(), members.end());
    scratch.must_run(argv);
    scratch.make_empty("out");
    EXPECT_EQ(error_from([&] { extract_archive(scratch / "bad.tar", scratch / "out"); }).failure(),
              Failure::input);
    EXPECT_TRUE(fs::is_empty(outside));
  }
}

}  // namespace
}  // namespace cuship::test
