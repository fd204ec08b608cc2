#include "compiler/compile_line.hpp"
#include "compiler/diagnosis.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

compiler::Diagnosis diagnosis_of(const Strings& lines) {
  compiler::Diagnosis diagnosis;
  for (const std::string& line : lines) diagnosis.read(line);
  return diagnosis;
}

std::optional<std::string> uncacheable_reason_of(const std::string& line) {
  return compiler::read_compile_line(split(line, " ")).uncacheable_reason;
}

}  // namespace

TEST(CompileLine, ReadsLongOptionsAndKnowsTheObjectThatIsNotNamed) {
  const auto line =
      compiler::read_compile_line(split("nvcc --generate-dependencies-with-compile --compile src/k.cu", " "));
  EXPECT_EQ(line.output, on_windows ? "k.obj" : "k.o");
  EXPECT_TRUE(line.cuda);
  EXPECT_EQ(line.uncacheable_reason, std::nullopt);
}

TEST(CompileLine, ASourceOfAnyNameIsCudaIfTheCommandSaysSo) {
  for (const char* text :
       {"nvcc -x cu k.hip -c -o k.o", "nvcc -x cu -dc k.hip", "nvcc -c -o k.o k.hip --x=cu"}) {
    const auto line = compiler::read_compile_line(split(text, " "));
    EXPECT_TRUE(line.cuda) << text;
    EXPECT_EQ(line.source, "k.hip") << text;
  }
  EXPECT_TRUE(compiler::read_compile_line(split("nvcc -x cu a.hip b.hip -o app", " ")).cuda);
}

TEST(CompileLine, WhatTheCacheCannotVouchForIsNotCached) {
  EXPECT_EQ(uncacheable_reason_of("x86_64-linux-gnu-g++-12 -DMODE=native -c a.cpp -o a.o"), std::nullopt);
  for (const char* line :
       {"g++ -march=native -c a.cpp -o a.o", "nvcc -arch=native -c a.cu -o a.o", "nvcc --keep -c a.cu -o a.o",
        "nvcc a.cu -o a", "nvcc -c a.cu b.cu", "g++ -x hip -c a.cpp -o a.o", "distcc g++ -c a.cpp -o a.o",
        "nvcc -Xptxas -optf,x -c a.cu -o a.o", "nvcc -Xcompiler=-O2,@more -c a.cu -o a.o",
        "g++ -save-temps=obj -c a.cpp -o a.o"}) {
    EXPECT_NE(uncacheable_reason_of(line), std::nullopt) << line;
  }
}

TEST(CompileLine, RewritesPathsButNotMacros) {
  const Strings argv = split("/s/cc -I/s/inc -isystem=/s -isystem /sx -DP=/s/x -c /s/a.cpp", " ");
  EXPECT_EQ(join(compiler::with_aliases(argv, {{"/s", "../src"}}), " "),
            "/s/cc -I../src/inc -isystem=../src -isystem /sx -DP=/s/x -c ../src/a.cpp");
  EXPECT_THAT(compiler::without_nvcc_threads({"nvcc", "-t", "2", "-t0", "--threads=4", "-time"}),
              ElementsAre("nvcc", "-time"));
}

TEST(NvccLine, AForcedListReplacesEverySpellingButSparesWhatItDoesNotSuit) {
  const auto forced = [](const std::string& line) {
    return join(compiler::with_archs(split(line, " "), {"NEW"}), " ");
  };
  EXPECT_EQ(forced("nvcc -arch sm_60 --gpu-code=sm_60 -gencode arch=compute_70,code=sm_70 a.cu"),
            "nvcc a.cu NEW");
  EXPECT_EQ(forced("nvcc -Xcompiler -arch -arch=native"), "nvcc -Xcompiler -arch NEW");
  EXPECT_EQ(forced("nvcc -ptx -arch=sm_80"), "nvcc -ptx -arch=sm_80");
  EXPECT_EQ(forced("nvcc -gencode arch=compute_80,code=lto_80"), "nvcc -gencode arch=compute_80,code=lto_80");
}

TEST(NvccLine, EveryReaderSplitsAListAtItsCommasAsNvccDoes) {
  const Strings argv =
      split(R"(nvcc -I/s/a,/s/b --system-include=/s/c,/d -I"e,f" -Xcompiler -I/s/g -c k.cu)", " ");

  EXPECT_EQ(join(compiler::with_aliases(argv, {{"/s", "src"}}), " "),
            R"(nvcc -Isrc/a,src/b --system-include=src/c,/d -I"e,f" -Xcompiler -Isrc/g -c k.cu)");
  EXPECT_EQ(join(compiler::with_aliases({"g++", "-I/s/a,/s/b"}, {{"/s", "src"}}), " "), "g++ -Isrc/a,/s/b");

  const Scratch scratch;
  scratch.write("one", "-DA");
  scratch.write("two", "-DB");
  EXPECT_THAT(compiler::expand_response_files({"nvcc", "-optf", "one,two"}, scratch.path()).argv,
              ElementsAre("nvcc", "-DA", "-DB"));
}

TEST(NvccLine, AValueIsNeverTakenForAnOptionOrASource) {
  const auto line =
      compiler::read_compile_line(split("nvcc -odir out.cu -Xptxas -o -O 3 -c k.cu -o k.o -Xlinker -t", " "));
  EXPECT_EQ(line.source, "k.cu");
  EXPECT_EQ(line.output, "k.o");
  EXPECT_EQ(compiler::without_nvcc_threads(line.argv), line.argv);
  EXPECT_THAT(compiler::archs_in({"nvcc", "-Xptxas", "-arch=sm_50"}), IsEmpty());
  EXPECT_EQ(compiler::read_compile_line(split("g++ -O -c a.cpp -o a.o", " ")).source, "a.cpp");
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
                  .symptoms()
                  .contains(compiler::Symptom::link_overflow));
  EXPECT_FALSE(diagnosis_of({"Terminated", "Killed"}).out_of_memory());
}

}  // namespace cuship::test
