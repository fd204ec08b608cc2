// Changes that no list of a compile's files would show. None may leave a stale object.

#include <fmt/format.h>

#include "e2e/in_place.hpp"

namespace cuship::test {
namespace {

constexpr const char* prints_value =
    "\nextern \"C\" int printf(const char*, ...);\nint main() { printf(\"%d\", VALUE); }\n";

struct Change {
  const char* name;
  std::string source;  ///< It defines VALUE.
  std::string flags;
  std::string before;  ///< Shell commands after which VALUE is 1.
  std::string change;  ///< After these it is 2.

  friend std::ostream& operator<<(std::ostream& stream, const Change& row) { return stream << row.name; }
};

std::string probing(const std::string& header) {
  return fmt::format("#if __has_include({})\n#define VALUE 2\n#else\n#define VALUE 1\n#endif", header);
}

std::string assembled(const std::string& directive) {
  return "asm(\".data\\nvalue: " + directive +
         "\\n.text\");\nextern char value;\n#define VALUE (value - '0')";
}

const std::vector<Change> hidden_changes = {
    {"ProbedByARelativePath", probing("\"../local.h\""), "", "true", "touch local.h"},
    {"ProbedThroughAMacro", "#define NAME <user.h>\n" + probing("NAME"), "-isystem dep", "mkdir dep",
     "touch dep/user.h"},
    {"HiddenBesideAHeader", "#include \"../common/util.h\"", "-Iinclude",
     "mkdir common include; echo '#include \"v.h\"' >common/util.h; value 1 include/v.h",
     "value 2 common/v.h"},
    {"HiddenBehindANewLink", "#include <lib/v.h>", "-Inear -Ifar",
     "mkdir -p near far/lib vendor; value 1 far/lib/v.h; value 2 vendor/v.h", "ln -s ../vendor near/lib"},
    {"ALinkedSystemHeaderMoves", "#include <v.h>", "-isystem $PWD/dep",
     "mkdir dep; value 1 dep/1; value 2 dep/2; ln -s 1 dep/v.h", "ln -sf 2 dep/v.h"},
    {"ALinkedSystemFolderMoves", "#include <v.h>", "-isystem $PWD/current",
     "mkdir 1 2; value 1 1/v.h; value 2 2/v.h; ln -s 1 current", "ln -sfn 2 current"},
    {"AFileIsEmbedded", assembled(R"(.incbin \"data\")"), "", "echo 1 >data", "echo 2 >data"},
    {"TheDirectiveIsPutTogether", assembled(R"(.INC" "BIN \"data\")"), "", "echo 1 >data", "echo 2 >data"},
    {"TheAssemblerIncludes", assembled(R"(.include \"data\")"), "", "echo .byte 49 >data",
     "echo .byte 50 >data"},
    {"ANestedResponseFile", "", "@outer", "echo @inner >outer; echo -DVALUE=1 >inner",
     "echo -DVALUE=2 >inner"},
    {"TheAssemblersResponseFile", assembled(".byte number"), "-Wa,@words", "echo --defsym number=49 >words",
     "echo --defsym number=50 >words"},
    {"APrecompiledHeader", "#include \"../v.h\"", "", "value 1 v.h",
     "value 2 other.h; c++ other.h -o v.h.gch"},
    {"AnIncludeFolderAppears", "#include <v.h>", "-Inear -Ifar", "mkdir far; value 1 far/v.h",
     "mkdir near; value 2 near/v.h"},
    {"AHiddenHeaderShows", "#include <v.h>", "-Inear -Ifar",
     "mkdir near far; value 1 near/v.h; value 2 far/v.h", "rm near/v.h"},
    {"AFolderBecomesAHeader", "#include <v>", "-Inear -Ifar", "mkdir -p near/v far; value 1 far/v",
     "rmdir near/v; value 2 near/v"},
    {"TwoHeadersBecomeOne",
     "#include \"../a.h\"\n#include \"../b.h\"\n#ifndef VALUE\n#define VALUE 2\n#endif", "",
     R"(printf '#pragma once\n#ifdef SEEN\n#define VALUE 1\n#endif\n#define SEEN\n' | tee a.h >b.h; touch -d 2020-01-01 a.h)",
     "ln -f a.h b.h"},
    {"AForcedHeader", "", "-imacros v.h", "value 1 v.h", "value 2 v.h"},
    {"OnlyAColumn",
     "#include <source_location>\n#include \"../v.h\"\n#define VALUE (place.column() > 70 ? 2 : 1)",
     "-std=c++20", "echo 'auto place = std::source_location::current();' >v.h",
     "printf 'auto place =%60s std::source_location::current();\\n' '' >v.h"},
};

class Staleness : public ::testing::TestWithParam<Change> {};

}  // namespace

TEST_P(Staleness, TheProgramShowsTheChange) {
  const Scratch scratch;
  const Change& change = GetParam();
  scratch.write("src/main.cpp", change.source + prints_value);
  const auto value_after = [&](const std::string& commands) {
    scratch.must_run({"sh", "-ec", "value() { echo \"#define VALUE $1\" >$2; }; " + commands});
    return must_exec(scratch,
                     "c++ " + change.flags + " -c src/main.cpp -o main.o && c++ main.o -o app && ./app")
        .output;
  };
  EXPECT_EQ(value_after(change.before), "1");
  EXPECT_EQ(value_after(change.change), "2");
  EXPECT_EQ(value_after("true"), "2");
}

INSTANTIATE_TEST_SUITE_P(Hidden, Staleness, ::testing::ValuesIn(hidden_changes));

TEST(StaleKernels, AVariableOrAResponseFileThatOnlyADeviceToolReads) {
  const Scratch scratch;
  scratch.write("k.cu", "__global__ void k(float* p) { *p = p[1] / p[2]; }\n");
  const auto object = [&](const std::string& variable, const std::string& options, const Strings& more = {}) {
    scratch.write("options", options);
    must_exec(scratch, variable + " nvcc -c k.cu -o k.o", more);
    return read_file(scratch / "k.o");
  };
  const std::string plain = object("", "");
  EXPECT_FALSE(object("NVVM_FLAGS=-generate-line-info", "") == plain);
  const std::string reads_file = "PTXAS_FLAGS='-optf options'";
  const std::string optimised = object(reads_file, "-O3");
  EXPECT_FALSE(object(reads_file, "-O0") == optimised);
}

TEST(StaleKernels, ASourceThatChangesDuringItsCompileStoresNothing) {
  const Scratch scratch;
  const std::string source = "__global__ void k(int* p) { *p = 1110001; }\n";
  // This host compiler edits the source as the real compile starts on its second architecture, and then puts
  // it back.
  const fs::path compiler = scratch.script("bin/host", R"sh(
case "$EDITS $CUSHIP_DEVICE_JOB $*" in "yes /"*__CUDA_ARCH__=900*" -E "*)
  cp k.cu saved && sed -i s/1110001/2220002/ k.cu && g++ "$@" && exec cp saved k.cu
esac
exec g++ "$@")sh");
  const std::string line = "nvcc -ccbin " + to_text(compiler) +
                           " -no-compress -gencode arch=compute_80,code=compute_80 -gencode "
                           "arch=compute_90,code=compute_90 -c k.cu -o k.o";
  scratch.write("k.cu", source);
  const Executed edited = must_exec(scratch, "EDITS=yes " + line, {"--jobs", "1"});
  ASSERT_TRUE(contains(read_file(scratch / "k.o"), "2220002"));
  EXPECT_THAT(edited.messages, HasSubstr("it also writes k.cu"));

  ASSERT_EQ(read_file(scratch / "k.cu"), source);
  EXPECT_EQ(must_exec(scratch, line).count("cuda_cache", "hits"), 0);
  EXPECT_FALSE(contains(read_file(scratch / "k.o"), "2220002"));
}

TEST(StaleKernels, AnEditFromOutsideDuringTheCompileLeavesNoRecord) {
  const Scratch scratch;
  // cicc is not watched, and starts when the preprocessor has read the header.
  write_nvcc_with_watched_cicc(scratch, "[ ! -e edit ] || sh edit", "true");
  const std::string line = "cuda/bin/nvcc -no-compress -arch=compute_80 -Inear -Ifar -c k.cu";
  scratch.write("k.cu", "#include <v.h>\n__global__ void k(int* p) { *p = VALUE; }\n");
  for (const std::string folder : {"far", "near"}) {
    scratch.write("far/v.h", "#define VALUE 1110001 // " + folder + "\n");
    scratch.write("edit", "mkdir -p near; echo '#define VALUE 2220002' >" + folder + "/v.h");
    scratch.make_empty("cache");
    EXPECT_THAT(must_exec(scratch, line).messages, HasSubstr("its source changed during the compile"));
    ASSERT_TRUE(contains(read_file(scratch / "k.o"), "1110001"));
    fs::remove(scratch / "edit");
    must_exec(scratch, line);
    EXPECT_TRUE(contains(read_file(scratch / "k.o"), "2220002")) << folder;
  }
}

TEST(StaleObjects, ACppSourceThatChangesDuringItsCompileStoresNothing) {
  const Scratch scratch;
  scratch.write("a.cpp", "const char* word = \"first\";\n");
  // GCC runs the compiler proper through this wrapper, which edits the source and puts it back.
  scratch.script("edit", R"sh(
case "$EDITS $*" in *" -E "*) ;; yes*cc1plus*) sed -i s/first/other/ a.cpp && "$@" && exec sed -i s/other/first/ a.cpp ;; esac
exec "$@")sh");
  must_exec(scratch, "EDITS=yes g++ -wrapper ./edit -c a.cpp -o a.o");
  ASSERT_TRUE(contains(read_file(scratch / "a.o"), "other"));
  EXPECT_EQ(must_exec(scratch, "g++ -wrapper ./edit -c a.cpp -o a.o").count("cpp_cache", "misses"), 1);
  EXPECT_TRUE(contains(read_file(scratch / "a.o"), "first"));
}

TEST(StaleKernels, ADamagedEntryIsAMiss) {
  const Scratch scratch;
  scratch.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  must_exec(scratch, "nvcc -c k.cu");
  const std::string whole = read_file(scratch / "k.o");
  for (const bool cut : {true, false}) {
    for (const auto& entry : fs::recursive_directory_iterator(scratch / "cache/ccache")) {
      if (!entry.is_regular_file() || entry.path().filename().native().size() < 25) continue;
      std::string bytes = read_file(entry.path());
      cut ? bytes.resize(bytes.size() / 2) : void(bytes.at(bytes.size() * 3 / 4) ^= 1);
      write_file(entry.path(), bytes);
    }
    EXPECT_EQ(must_exec(scratch, "nvcc -c k.cu").kernels(), "0 reused, 1 compiled");
    EXPECT_TRUE(read_file(scratch / "k.o") == whole);
  }
  EXPECT_EQ(must_exec(scratch, "nvcc -c k.cu").count("cuda_cache", "hits"), 1);
}

}  // namespace cuship::test
