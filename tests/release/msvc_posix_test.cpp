// The real ccache on MSVC's command lines, with clang-cl as the compiler.
// They lack /TP and --, which CMake adds, because Debian 12's ccache is too old for those.

#include <thread>

#include "release/dependency_proof.hpp"
#include "release/launcher.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class MsvcCache : public ::testing::Test {
 protected:
  MsvcCache() {
    settings.workspace = scratch / "work";
    settings.ccache = to_text(find_program("ccache").value());
    settings.cache_folder = scratch / "cache";
    settings.cache_size = 100'000'000;
    fs::create_directories(settings.records());
    release::write_launcher_settings(scratch / "work/launcher.json", settings);
    scratch.write("src/a.cpp", "#include \"a.h\"\nconst char* word() { return WORD; }\n");
    fs::current_path(settings.workspace);
  }
  ~MsvcCache() override { fs::current_path(start); }

  /// clang-tidy's package brings it, under a versioned folder.
  static std::string clang_cl() {
    return to_text(resolved(find_program("clang-tidy").value()).parent_path() / "clang-cl");
  }

  void set_word(const std::string& word) const {
    scratch.write("include/a.h", "#define WORD \"" + word + "\"\n");
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));  // ccache distrusts a file this new.
  }

  release::CompileRecord compile(const std::string& compiler) const {
    const ProcessResult result =
        release::launch(settings, {compiler, "/nologo", "-I" + to_text(scratch / "include"), "/O2", "-MD",
                                   "/showIncludes", "/Foa.obj", "-c", "../src/a.cpp"});
    EXPECT_THAT(result.output, HasSubstr("a.h")) << result.errors;  // Ninja reads this too, also on a hit.
    return release::read_records(settings.records()).at(0);
  }

  const fs::path start = fs::current_path();
  const Scratch scratch;
  release::LauncherSettings settings;
};

}  // namespace

TEST_F(MsvcCache, HitsUntilAHeaderChanges) {
  // ccache would follow the link to clang, and take it for a GCC-style driver.
  const std::string cl = to_text(scratch.script("cl", "exec " + clang_cl() + " \"$@\""));
  set_word("before");
  EXPECT_EQ(compile(cl).result, release::CacheResult::miss);
  EXPECT_EQ(compile(cl).result, release::CacheResult::hit);
  set_word("after");
  EXPECT_EQ(compile(cl).result, release::CacheResult::miss);
  EXPECT_THAT(read_file("a.obj"), HasSubstr("after"));
}

TEST_F(MsvcCache, ATranslatedCompilerIsNeverCached) {
  const fs::path german = scratch.script(
      "clang-cl", clang_cl() + " \"$@\" | sed 's/Note: including file:/Hinweis: Einlesen der Datei:/'");
  for (const std::string word : {"before", "after"}) {
    set_word(word);
    EXPECT_THAT(compile(to_text(german)).why_uncached, HasSubstr("English"));
    EXPECT_THAT(read_file("a.obj"), HasSubstr(word));
  }
}

TEST(DependencyProof, TheRealNvccListsEveryPassesHeaders) {
  const fs::path host = find_program("g++").value();
  EXPECT_EQ(release::doubt_about_nvcc(cuda_12_4() / "bin/nvcc", host), "");
  const Scratch scratch;
  EXPECT_NE(
      release::doubt_about_nvcc(scratch.script("nvcc", "echo 'proof.obj : proof.cu first.h' >proof.d"), host),
      "");
}

}  // namespace cuship::test
