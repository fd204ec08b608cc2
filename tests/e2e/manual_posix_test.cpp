// The commands of the README and the tutorial work, and files that earlier releases wrote still open.

#include <regex>

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

struct Block {
  std::string language;
  std::string lead;  ///< The last line of text before it.
  Strings lines;
};

std::vector<Block> fenced_blocks(const std::string& page) {
  std::vector<Block> blocks;
  std::string lead;
  bool inside = false;
  for (const std::string& line : split_exactly(read_file(source_root() / page), '\n')) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), lead});
    } else if (inside) {
      blocks.back().lines.push_back(line);
    } else if (!line.empty()) {
      lead = line;
    }
  }
  return blocks;
}

/// As GitHub names a page's headings.
Strings anchors_in(const fs::path& page) {
  Strings anchors;
  for (std::string line : split(lower(read_file(page)), "\n")) {
    if (!line.starts_with('#')) continue;
    std::erase_if(line, [](char c) { return !is_letter_or_digit(c) && c != ' ' && c != '-' && c != '_'; });
    anchors.push_back(join(split(line, " "), "-"));
  }
  return anchors;
}

ProcessResult type_in(const Scratch& scratch, const fs::path& folder, const std::string& line) {
  const Environment env = {
      {"PATH", to_text(program().parent_path()) + ":" + get_env("PATH").value()},
      {"GIT_CONFIG_GLOBAL", to_text(scratch.write("gitconfig", "[user]\nname=t\nemail=t@example.com\n"))}};
  Command command = scratch.cuship_command({}, env);
  command.argv = {"sh", "-c", line};
  command.folder = folder;
  command.separate_errors = false;
  command.unset.emplace_back("CPLUS_INCLUDE_PATH");  // A reader has no tests/support/lean.
  return run(command);
}

/// Types each line that starts with $, and expects the lines below it in its output. Sizes may differ, and so
/// may the glibc that this machine builds for.
void expect_console_to_print(const Scratch& scratch, const fs::path& folder, const Block& block) {
  const auto without_sizes = [](const std::string& text) {
    return std::regex_replace(text, std::regex("[0-9.]+ k?B|glibc [0-9.]+"), "N");
  };
  std::string output;
  for (const std::string& line : block.lines) {
    if (line.starts_with("$ ")) {
      const ProcessResult result = type_in(scratch, folder, line.substr(2));
      output = "\n" + without_sizes(result.output);
      EXPECT_EQ(result.exit_code, contains(join(block.lines, "\n"), "error: ") ? 1 : 0) << line << output;
    } else if (line != "...") {
      EXPECT_THAT(output, HasSubstr("\n" + without_sizes(line) + "\n"));
    }
  }
}

}  // namespace

TEST(Manual, TheTutorialPrintsWhatItShows) {
  const Scratch scratch;
  for (const Block& block : fenced_blocks("docs/tutorial.md")) {
    if (glob_match("`**`:", block.lead))
      scratch.write("scale/" + split(block.lead, "`").front(), join(block.lines, "\n") + "\n");
    if (block.language == "console") expect_console_to_print(scratch, scratch / "scale", block);
  }
  EXPECT_TRUE(fs::exists(scratch / "scale/dist/scale-1.0.0-linux-x64-cuda.tar.zst"));
}

TEST(Manual, TheReadmesCommandsReleaseANewProject) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_kernel();
  project.write("Makefile",
                "libkernels.so: k.cu\n\tnvcc -shared -Xcompiler=-fPIC -arch=sm_80 $< -o $@\n\tinstall -D $@ "
                "release/$@\n");
  project.commit();
  int commands = 0;
  for (const Block& block : fenced_blocks("README.md")) {
    for (const std::string& line : block.lines) {
      if (!line.starts_with("cuship ")) continue;
      const ProcessResult result = type_in(scratch, project.path(), line);
      ASSERT_EQ(result.exit_code, 0) << line << "\n" << result.output;
      ++commands;
    }
  }
  EXPECT_GE(commands, 6);
}

TEST(Manual, TheReadmesAuditPrintsWhatItShows) {
  const Scratch scratch;
  const std::vector<Block> blocks = fenced_blocks("README.md");
  const auto console = std::ranges::find(blocks, "console", &Block::language);
  ASSERT_NE(console, blocks.end());
  expect_console_to_print(scratch, scratch.path(), *console);
}

TEST(Manual, EveryLinkLeadsToAFileAndAHeading) {
  std::vector<fs::path> pages(fs::directory_iterator(source_root() / "docs"), {});
  pages.push_back(source_root() / "README.md");
  for (const fs::path& page : pages) {
    const std::string text = read_file(page);
    for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const Strings link = split_exactly(text.substr(at + 2, text.find(')', at) - at - 2), '#');
      if (contains(link[0], "://")) continue;
      const fs::path target = link[0].empty() ? page : page.parent_path() / link[0];
      ASSERT_TRUE(fs::exists(target)) << page << ": " << target;
      EXPECT_TRUE(link.size() == 1 || has(anchors_in(target), link[1])) << page << ": " << join(link, "#");
    }
  }
}

// The files in stored/ never change. A new format version adds its own.
TEST(Stored, Version1OfEachFormatOpens) {
  const Scratch scratch;
  const fs::path stored = source_root() / "tests/e2e/stored/1";
  const ProcessResult planned = scratch.cuship({"plan", "-m", to_text(stored / "matrix.yaml"), "--json"});
  ASSERT_EQ(planned.exit_code, 0) << planned.errors;
  const Json variants = Json::parse(planned.output)["variants"];
  EXPECT_EQ(variants[0]["archs"], Json::array({"80-real", "90"}));
  EXPECT_EQ(variants[1]["compress_mode"], "speed");

  const std::string manifest = to_text(stored / "p-1-v.manifest.json");
  EXPECT_EQ(scratch.cuship({"verify", manifest}).exit_code, 0);
  EXPECT_EQ(scratch.cuship({"diff", manifest, manifest}).exit_code, 0);
  const ProcessResult shown = scratch.cuship({"reproduce", manifest, "--source", ".", "--dry-run"});
  EXPECT_THAT(shown.output, HasSubstr("-DCMAKE_CUDA_ARCHITECTURES=80-virtual")) << shown.errors;
}

TEST(Manual, TheIncludeCheckFollowsTheTableOfFolders) {
  const Scratch scratch;
  scratch.write("docs/architecture.md", read_file(source_root() / "docs/architecture.md"));
  scratch.write("src/package/a.cpp",
                "#include \"binary/b.hpp\"\n#include <string>\n#include \"build/c.hpp\"\n");
  scratch.write("src/extra/d.cpp", "");
  const ProcessResult result =
      run({.argv = {to_text(source_root() / "scripts/check_includes.py"), to_text(scratch.path())}});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(split(result.output, "\n"),
              ElementsAre(HasSubstr("no row for extra"),
                          HasSubstr("a.cpp:3: error: package may not include build/")));
}

}  // namespace cuship::test
