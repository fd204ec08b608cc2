#include <random>

#include "release/compile_line.hpp"
#include "release/diagnosis.hpp"
#include "release/schedule.hpp"
#include "release/secrets.hpp"
#include "release/shard_files.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

release::Diagnosis diagnosis_of(const Strings& lines) {
  release::Diagnosis diagnosis;
  for (const std::string& line : lines) diagnosis.read(line);
  return diagnosis;
}

std::string obstacle_of(const std::string& line) {
  return release::read_compile_line(split(line, " ")).obstacle;
}

}  // namespace

TEST(CompileLine, RespellsNvccsLongOptionsSoThatAnyCcacheTakesThem) {
  const auto line = release::read_compile_line(split(
      "nvcc --generate-dependencies-with-compile --dependency-output=k.d --compile k.cu --output-file k.o",
      " "));
  EXPECT_EQ(join(line.argv, " "), "nvcc -MD -MF k.d -c k.cu -o k.o");
  EXPECT_TRUE(line.cuda);
  EXPECT_EQ(line.obstacle, "");
}

TEST(CompileLine, WhatTheCacheCannotVouchForIsNotCached) {
  EXPECT_EQ(obstacle_of("x86_64-linux-gnu-g++-12 -DMODE=native -c a.cpp -o a.o"), "");
  for (const char* line :
       {"g++ -march=native -c a.cpp -o a.o", "nvcc -arch=native -c a.cu -o a.o", "nvcc --keep -c a.cu -o a.o",
        "nvcc a.cu -o a", "nvcc -c a.cu b.cu", "nvcc -MD -c a.cu -o a.o", "distcc g++ -c a.cpp -o a.o"}) {
    EXPECT_NE(obstacle_of(line), "") << line;
  }
}

TEST(CompileLine, RewritesPathsButNotMacros) {
  const Strings argv = split("/s/cc -I/s/inc -isystem=/s -isystem /sx -DP=/s/x -c /s/a.cpp", " ");
  EXPECT_EQ(join(release::with_aliases(argv, {{"/s", "../src"}}), " "),
            "/s/cc -I../src/inc -isystem=../src -isystem /sx -DP=/s/x -c ../src/a.cpp");
  EXPECT_THAT(release::without_nvcc_threads({"nvcc", "-t", "2", "-t0", "--threads=4", "-time"}),
              ElementsAre("nvcc", "-time"));
  EXPECT_THAT(release::read_dependencies("a.o : a\\ b.cu \\\n  /x/$$y.h\n/x/$$y.h:\n"),
              ElementsAre("a b.cu", "/x/$y.h"));
}

TEST(Diagnosis, FindsTheFirstErrorAndItsPlace) {
  const auto diagnosis =
      diagnosis_of({"[1/3] Building", "FAILED: [code=2] k.o ", "nvcc -c k.cu # error: not this",
                    "../src/k.cu(12): error: identifier \"x\" is undefined",
                    "    puts(\"Killed signal terminated\");", "[2/3] Building", "b.cpp:1:2: error: later"});
  EXPECT_EQ(diagnosis.failed_output(), "k.o");
  EXPECT_EQ(diagnosis.location(), (Location{"../src/k.cu", 12}));
  EXPECT_EQ(diagnosis.excerpt().size(), 2);
  EXPECT_FALSE(diagnosis.out_of_memory());
}

TEST(Diagnosis, KnowsAKillAndAnOverflowingLink) {
  EXPECT_TRUE(diagnosis_of({"nvcc error   : 'cicc' died due to signal 9 (Kill signal)"}).out_of_memory());
  EXPECT_TRUE(diagnosis_of({"make: *** [Makefile:3: k.o] Error 143"}).out_of_memory());
  EXPECT_TRUE(diagnosis_of({"k.o:(.text+0x7): relocation truncated to fit: R_X86_64_PC32 against `.bss'"})
                  .link_overflow());
}

TEST(Schedule, ShardsTakeEveryObjectOnceAndAreBalanced) {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    release::Costs costs;
    std::int64_t total = 0;
    for (int i = 0; i < 64; ++i) total += costs["o" + std::to_string(i)] = 1000 + random() % 9000;
    release::Costs seen;
    for (const Strings& shard : release::split_into_shards(costs, 8)) {
      std::int64_t load = 0;
      for (const std::string& object : shard) load += seen[object] += costs.at(object);
      EXPECT_LT(load, total / 8 * 105 / 100);
    }
    EXPECT_EQ(seen, costs);
  }
}

TEST(Schedule, PutsLongCompilesFirstAndMovesNothingElse) {
  EXPECT_EQ(release::longest_first(
                "x = 1\nbuild a.o: CC a\n  F = a\n\nbuild l: LD a.o\nbuild b$ c.o | y: CC b\n  F = b\n",
                {{"a.o", 1}, {"b c.o", 2}}),
            "x = 1\nbuild b$ c.o | y: CC b\n  F = b\n\nbuild l: LD a.o\nbuild a.o: CC a\n  F = a\n");
}

TEST(Schedule, RefusesAShardOutOfRange) {
  EXPECT_EQ(release::parse_shard("2/8").index, 2);
  for (const char* text : {"0/2", "3/2", "2", "a/b", "1/999"}) {
    EXPECT_EQ(error_from([&] { release::parse_shard(text); }).failure(), Failure::input);
  }
}

TEST(Secrets, AreKnownByNameOrByALogin) {
  EXPECT_EQ(release::without_secret("-DHF_TOKEN=abc"), "-DHF_TOKEN=<withheld>");
  EXPECT_EQ(release::without_secret("https://me:pw@example.com/"), "<withheld>");
  for (const std::string word :
       {"-DUSE_AUTH=ON", "-DTOKENIZER=fast", "-DURL=https://example.com/@x", "-DKEYBOARD=us"}) {
    EXPECT_EQ(release::without_secret(word), word);
  }
}

}  // namespace cuship::test
