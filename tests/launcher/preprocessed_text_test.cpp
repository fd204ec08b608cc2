#include "launcher/preprocessed_text.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

std::string text_with(const std::string& header, const std::string& folder = "src") {
  return "# 1 \"/cuda/include/cuda_runtime.h\" 1\nint runtime;\n# 1 \"" + folder + "/a.h\" 1\n" + header +
         "\n# 2 \"" + folder + "/k.cu\" 2\n__global__ void k() {}\n";
}

std::ptrdiff_t line_of_kernel(const std::string& text) {
  return std::ranges::count(text.substr(0, text.find("__global__")), '\n');
}

}  // namespace

TEST(PreprocessedText, NamesItsFilesInEverySpellingButNotThoseInAString) {
  EXPECT_THAT(launcher::files_named_in(
                  "# 0 \"<built-in>\"\n# 1 \"/work//\"\n# 1 \"a \\\"b\\\".h\" 1 3\n#line 7 \"C:\\\\c.h\"\r\n"
                  "# 1 \"\\303\\251.h\"\nauto s = R\"x(\n# 1 \"quoted.h\"\n)x\";\n"),
              ElementsAre("C:\\c.h", "a \"b\".h", "é.h"));
}

TEST(PreprocessedText, FindsWhatMakesTheAssemblerReadAFile) {
  for (const char* text : {R"(asm(".incbin \"f\"");)", "asm(\".inc\"\n# 3 \"a.h\"\n\"bin\");",
                           "asm(R\"(\n.include \"f\")\");", R"(char q = '"'; asm(".INCBIN f");)"})
    EXPECT_NE(launcher::hidden_input_in(text), std::nullopt) << text;
  for (const char* text :
       {"options.include (a); x.incbin();", R"(puts("a.includes");)", "# 1 \"a.incbin/b.h\""})
    EXPECT_EQ(launcher::hidden_input_in(text), std::nullopt) << text;
}

TEST(PreprocessedText, AnEditInOneFileMovesNoRowOfTheNext) {
  for (const auto normalised : {launcher::with_padded_files, launcher::with_normalised_positions})
    EXPECT_EQ(line_of_kernel(normalised(text_with(""))),
              line_of_kernel(normalised(text_with("int a;\n\nint b;"))));
}

TEST(PreprocessedText, SteadyPositionsForgetFoldersAndBlankRowsButNotWhatARawStringHolds) {
  EXPECT_EQ(launcher::with_normalised_positions(text_with("int a;", "one")),
            launcher::with_normalised_positions(text_with("\n\n  int a;", "two")));
  const std::string literal = "R\"(\n\n  constexpr {\n# 5 \"x/y\"\n)\"";
  EXPECT_THAT(launcher::with_normalised_positions(text_with("auto s = " + literal + ";")),
              HasSubstr(literal));
}

}  // namespace cuship::test
