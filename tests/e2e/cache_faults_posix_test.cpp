// A cache that does not work costs a miss and one warning. `cuship cache` shows and empties one that does.

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class CacheFolder : public ::testing::Test {
 protected:
  CacheFolder() {
    project.small_program("target_sources(app PRIVATE a.cpp)");
    project.write("a.cpp", "int a;\n");
  }

  Json shown() const { return Json::parse(scratch.cuship({"cache", "--json"}).output); }

  const Scratch scratch;
  const Project project{scratch};
  const fs::path store = scratch / "cache/ccache/cuship";
};

}  // namespace

TEST_F(CacheFolder, AReadOnlyOneIsLeftOut) {
  project.must_build();
  scratch.must_run({"chmod", "-R", "a-w", to_text(store)});
  project.write("include/value.h", "#define VALUE \"second\"\n");
  const Built built = project.build_as_ordinary_user();
  scratch.must_run({"chmod", "-R", "u+w", to_text(store)});
  EXPECT_EQ(built.status, 0) << built.messages;
  EXPECT_THAT(built.rules(), ElementsAre("no-cache"));
  EXPECT_TRUE(contains(built.staged("bin/app"), "second"));
}

TEST_F(CacheFolder, OneWhoseWritesFailStillGivesItsHits) {
  project.must_build();
  fs::remove(store / "ledger");
  fs::create_directory(store / "ledger");
  project.write("include/value.h", "#define VALUE \"second\"\n");
  const Built built = project.must_build();
  EXPECT_THAT(built.rules(), ElementsAre("cache-failed"));
  EXPECT_EQ(built.hits("cpp_cache"), 1);
  EXPECT_TRUE(contains(built.staged("bin/app"), "second"));
}

TEST_F(CacheFolder, OneWithRubbishInEveryFileRepairsItself) {
  const std::string archive = project.must_build().sha256();
  for (const auto& entry : fs::recursive_directory_iterator(store)) {
    if (entry.is_regular_file() && !to_text(entry.path().filename()).starts_with("."))
      write_file(entry.path(), std::string(5000, '\xff'));
  }
  const Built built = project.must_build();
  EXPECT_THAT(built.rules(), ElementsAre("cache-failed"));
  EXPECT_EQ(built.sha256(), archive);
  const Built again = project.must_build();
  EXPECT_THAT(again.rules(), IsEmpty());
  EXPECT_EQ(again.hits("cpp_cache"), 2);
}

TEST_F(CacheFolder, OneThatIsTheUsersIsNeitherUsedNorCleared) {
  write_file(store / "entries/ab/notes.txt", "theirs");
  EXPECT_THAT(project.must_build({"--prune-cache"}).rules(), ElementsAre("no-cache"));
  EXPECT_FALSE(scratch.cuship({"cache", "clear"}).ok());
  EXPECT_EQ(scratch.must_run({"find", to_text(store), "-type", "f", "-printf", "%P"}),
            "entries/ab/notes.txt");
}

TEST_F(CacheFolder, IsShownAndCleared) {
  EXPECT_THAT(scratch.cuship({"cache"}).output, HasSubstr("none yet"));
  EXPECT_TRUE(scratch.cuship({"cache", "clear"}).ok());
  project.must_build();
  project.must_build();
  EXPECT_THAT(scratch.cuship({"cache"}).output,
              AllOf(HasSubstr(to_text(store)), HasSubstr("2 of 4 hits (50%)")));
  EXPECT_GT(shown().at("bytes"), 0);

  const fs::path toolkit = scratch.write("cache/toolkits/kept", "");
  EXPECT_TRUE(scratch.cuship({"cache", "clear"}).ok());
  EXPECT_EQ(shown().at("bytes"), 0);
  EXPECT_TRUE(fs::exists(toolkit));
  EXPECT_EQ(project.must_build().hits("cpp_cache"), 0);
}

TEST(HandedToCcache, ACompileThatCushipCannotKeyHitsAndIsNeverStale) {
  const Scratch scratch;
  scratch.write("a.cpp", "#include <v.h>\nconst char* word() { return WORD; }\n");
  scratch.write("far/v.h", "#define WORD \"first\"\n");
  fs::create_directory(scratch / "near");
  const std::string line = "rm -f a.o a.gcno; g++ --coverage -Inear -Ifar -c a.cpp -o a.o && ls a.gcno";
  EXPECT_EQ(must_exec(scratch, line).count("cpp_cache", "misses"), 1);
  EXPECT_EQ(must_exec(scratch, line).count("cpp_cache", "hits"), 1);
  scratch.write("near/v.h", "#define WORD \"nearer\"\n");
  must_exec(scratch, line);
  EXPECT_TRUE(contains(read_file(scratch / "a.o"), "nearer"));

  scratch.script("bin/ccache",
                 "[ \"$1\" = --version ] && echo 'ccache version 4.9.1' && exit\necho broken >&2; exit 1");
  EXPECT_THAT(
      must_exec(scratch, line, {}, {{"PATH", to_text(scratch / "bin") + ":" + get_env("PATH").value()}})
          .messages,
      HasSubstr("ccache failed: broken [cache-failed]"));
}

}  // namespace cuship::test
