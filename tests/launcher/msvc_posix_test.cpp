// The launcher and its cache on MSVC's command lines, with clang-cl as the compiler.

#include "launcher/compile_record.hpp"
#include "launcher/launcher.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

class MsvcCache : public ::testing::Test {
 protected:
  MsvcCache() {
    settings.workspace = scratch / "work";
    settings.store = {scratch / "cache", 100'000'000, settings.workspace};
    fs::create_directories(settings.workspace);
    scratch.write("src/a.cpp", "#include \"a.h\"\nconst char* word() { return WORD; }\n");
    fs::current_path(settings.workspace);
  }
  ~MsvcCache() override { fs::current_path(start); }

  /// The clang-tools package puts it in Clang's versioned folder.
  static std::string clang_cl() {
    return to_text(resolved(find_program("clang").value()).parent_path() / "clang-cl");
  }

  launcher::CacheResult compile(const std::string& compiler, const std::string& word) const {
    scratch.write("include/a.h", "#define WORD \"" + word + "\"\n");
    fs::remove("a.obj");
    const ProcessResult result =
        launcher::launch(settings,
                         {compiler, "/nologo", "/TP", "-I" + to_text(scratch / "include"), "/O2", "-MD",
                          "/showIncludes", "/Foa.obj", "-c", "../src/a.cpp"},
                         {});
    EXPECT_THAT(result.output, HasSubstr("a.h")) << result.errors;  // Ninja reads this too, also on a hit.
    EXPECT_THAT(read_file("a.obj"), HasSubstr(word));
    return launcher::read_records(settings.records()).at(0).result;
  }

  const fs::path start = fs::current_path();
  const Scratch scratch;
  launcher::LauncherSettings settings;
};

}  // namespace

TEST_F(MsvcCache, HitsUntilAHeaderChangesInAnyLanguage) {
  const fs::path german = scratch.script(
      "cl", clang_cl() + " \"$@\" | sed 's/Note: including file:/Hinweis: Einlesen der Datei:/'");
  EXPECT_EQ(compile(to_text(german), "before"), launcher::CacheResult::miss);
  EXPECT_EQ(compile(to_text(german), "before"), launcher::CacheResult::hit);
  EXPECT_EQ(compile(to_text(german), "after"), launcher::CacheResult::miss);
}

}  // namespace cuship::test
