#include "package/bundle.hpp"

#include "audit/loader/loadability.hpp"
#include "audit/scan/scan.hpp"
#include "base/json.hpp"
#include "base/own_folder.hpp"
#include "base/sha256.hpp"
#include "package/sbom.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

/// A toolkit of empty libraries that have the names and needs of NVIDIA's, which take hundreds of megabytes.
class BundleScratch : public Scratch {
 public:
  BundleScratch() {
    mark_own_folder(path());
    write("empty.c", "");
    write("main.c", "int main(void) { return 0; }\n");
    must_run({"cc", "-c", "empty.c", "main.c"});
    library("toolkit/stubs", "libcuda.so.1");
    library("toolkit", "libnvJitLink.so.13");
    library("toolkit", "libcusparse.so.12", {"toolkit/libnvJitLink.so.13", "-Wl,-rpath,$ORIGIN"});
  }

  void link_file(const std::string& output, Strings argv, const Strings& more) const {
    fs::create_directories((*this / output).parent_path());
    argv.insert(argv.end(), {"-o", output, "-Wl,--no-as-needed,--enable-new-dtags,-rpath-link,toolkit"});
    argv.insert(argv.end(), more.begin(), more.end());
    must_run(argv);
  }

  void library(const std::string& folder, const std::string& soname, const Strings& more = {}) const {
    link_file(folder + "/" + soname + ".4.1", {"cc", "-shared", "empty.o", "-Wl,-soname," + soname}, more);
    fs::create_symlink(soname + ".4.1", *this / folder / soname);
  }

  void tool(const std::string& path, const Strings& needs,
            const std::string& runpath = "$ORIGIN:$ORIGIN/../lib") const {
    link_file("stage/" + path, {"cc", "main.o", "-Wl,-rpath," + runpath}, needs);
  }

  package::Bundle bundle(const Strings& external = {}, const std::string& destination = "stage",
                         Os os = Os::linux_os) const {
    return package::bundle_runtime({*this / "stage",
                                    *this / destination,
                                    {*this / "toolkit/stubs", *this / "toolkit"},
                                    os,
                                    external,
                                    package::SearchPathEditor(host::probe_program("patchelf"))});
  }

  Strings load_rules(const Strings& companion = {}) const {
    return rules_of(
        audit::check_loadability(audit::scan({*this / "stage"}), {.strict = true, .companion = companion})
            .findings);
  }
};

}  // namespace

TEST(Bundle, FollowsImportsKeepsLinksAndLeavesTheDriver) {
  const BundleScratch scratch;
  scratch.tool("bin/tool", {"toolkit/libcusparse.so.12", "toolkit/stubs/libcuda.so.1"});
  scratch.tool("bin/other", {"toolkit/libcusparse.so.12"});
  const package::Bundle bundle = scratch.bundle();
  EXPECT_THAT(bundle.findings, IsEmpty());
  EXPECT_THAT(bundle.paths(), ElementsAre("lib/libcusparse.so.12.4.1", "lib/libcusparse.so.12",
                                          "lib/libnvJitLink.so.13.4.1", "lib/libnvJitLink.so.13"));
  EXPECT_EQ(fs::read_symlink(scratch / "stage/lib/libcusparse.so.12"), "libcusparse.so.12.4.1");
  for (const package::BundledLibrary& library : bundle.libraries) {
    EXPECT_EQ(sha256_file(scratch / "stage" / library.path), sha256_file(library.source));
    EXPECT_EQ(library.sha256, sha256_file(library.source));
  }
  EXPECT_THAT(scratch.load_rules(), IsEmpty());
  EXPECT_THAT(scratch.bundle().libraries, IsEmpty());  // What is staged already is left alone.

  const Json sbom =
      parse_json(package::cyclonedx_document({"demo", "1.0", "linux", "13.0.88"}, bundle), "sbom");
  EXPECT_EQ(sbom["components"][0]["version"], "12.4.1");
  EXPECT_EQ(sbom["components"][1]["hashes"][0]["content"], bundle.libraries[1].sha256);
  EXPECT_EQ(sbom["dependencies"][1].dump(),
            R"({"ref":"lib/libcusparse.so.12.4.1","dependsOn":["lib/libnvJitLink.so.13.4.1"]})");
  EXPECT_THAT(sbom.dump(), Not(HasSubstr(to_text(scratch.path()))));
}

TEST(Bundle, StoresEachLibraryOnceForUsersInDifferentFolders) {
  const BundleScratch scratch;
  scratch.tool("bin/tool", {"toolkit/libcusparse.so.12"});
  scratch.tool("share/deep/tool", {"toolkit/libcusparse.so.12"}, "$ORIGIN");
  EXPECT_EQ(scratch.bundle().libraries.size(), 2U);
  EXPECT_EQ(fs::read_symlink(scratch / "stage/share/deep/libnvJitLink.so.13"),
            "../../lib/libnvJitLink.so.13.4.1");
  EXPECT_THAT(scratch.load_rules(), IsEmpty());
}

TEST(Bundle, FillsACompanionAndLeavesOutExternals) {
  const BundleScratch scratch;
  scratch.tool("tool", {"toolkit/libcusparse.so.12"});
  EXPECT_THAT(scratch.bundle({"libnvJitLink.*"}, "less").paths(),
              ElementsAre("libcusparse.so.12.4.1", "libcusparse.so.12"));
  const package::Bundle bundle = scratch.bundle({}, "companion");
  EXPECT_TRUE(fs::exists(scratch / "companion/libnvJitLink.so.13"));
  EXPECT_THAT(scratch.load_rules(), ElementsAre("missing-library"));
  EXPECT_THAT(scratch.load_rules(bundle.paths()), IsEmpty());
}

TEST(Bundle, NamesWhatTheToolkitLacksOrHasOnlyAsAStub) {
  const BundleScratch scratch;
  scratch.tool("tool", {"toolkit/libcusparse.so.12"});
  for (const char* name : {"libnvJitLink.so.13", "libnvJitLink.so.13.4.1"})
    fs::rename(scratch / "toolkit" / name, scratch / "toolkit/stubs" / name);
  const Findings findings = scratch.bundle().findings;
  ASSERT_THAT(rules_of(findings), ElementsAre("missing-library"));
  EXPECT_THAT(findings[0].message, HasSubstr("libcusparse.so.12.4.1 needs libnvJitLink.so.13"));
}

TEST(Bundle, NvrtcGetsItsBuiltinsAndFindsThem) {
  const BundleScratch scratch;
  scratch.write(
      "nvrtc.c",
      "#include <dlfcn.h>\nint compile(void) { return !dlopen(\"libnvrtc-builtins.so.99.0\", RTLD_NOW); }\n");
  scratch.write("user.c", "int compile(void);\nint main(void) { return compile(); }\n");
  scratch.library("toolkit", "libnvrtc.so.99", {"-fPIC", "nvrtc.c"});
  scratch.library("toolkit", "libnvrtc-builtins.so.99.0");
  scratch.library("toolkit", "libnvrtc-builtins.so.98.0");
  scratch.link_file("stage/bin/tool", {"cc", "user.c", "-Wl,-rpath,$ORIGIN/../lib"},
                    {"toolkit/libnvrtc.so.99"});
  const package::Bundle bundle = scratch.bundle();
  ASSERT_EQ(bundle.libraries.size(), 2U);
  EXPECT_EQ(bundle.libraries[0].name, "libnvrtc-builtins.so.99.0");
  EXPECT_THAT(rules_of(bundle.findings), ElementsAre("inherited-rpath"));
  EXPECT_TRUE(run({.argv = {to_text(scratch / "stage/bin/tool")}, .inherit_env = false}).ok());
  EXPECT_THAT(scratch.load_rules(), IsEmpty());
}

TEST(Bundle, CopiesTheRealRuntimeOutOfACondaLayout) {
  const BundleScratch scratch;
  scratch.tool("bin/tool", {to_text(cuda_12_4() / "lib/libcudart.so.12")});
  const package::Bundle bundle =
      package::bundle_runtime({scratch / "stage", scratch / "stage", {cuda_12_4() / "lib"}});
  EXPECT_THAT(bundle.paths(), ElementsAre(HasSubstr("lib/libcudart.so.12.4."), "lib/libcudart.so.12"));
  EXPECT_TRUE(run({.argv = {to_text(scratch / "stage/bin/tool")}, .inherit_env = false}).ok());
}

TEST(Bundle, PutsWindowsDllsBesideTheProgram) {
  const BundleScratch scratch;
  const auto pe_file = [&](const std::string& output, const std::string& needs) {
    const auto symbol_of = [](const std::string& file) { return lower(to_text(to_path(file).stem())); };
    scratch.write("import.def", "LIBRARY " + needs + "\nEXPORTS\n" + symbol_of(needs) + "\n");
    scratch.write("code.s", ".globl start, " + symbol_of(output) + "\nstart:\n" + symbol_of(output) +
                                ": call *__imp_" + symbol_of(needs) + "(%rip)\n");
    scratch.must_run({"x86_64-w64-mingw32-dlltool", "-d", "import.def", "-l", "import.lib"});
    scratch.must_run({"x86_64-w64-mingw32-as", "code.s", "-o", "code.obj"});
    fs::create_directories((scratch / output).parent_path());
    scratch.must_run({"x86_64-w64-mingw32-ld", output.ends_with(".dll") ? "-shared" : "-s", "-e", "start",
                      "code.obj", "import.lib", "-o", output});
  };
  pe_file("toolkit/nvJitLink_120_0.dll", "nvcuda.dll");
  pe_file("toolkit/nvcuda.dll", "kernel32.dll");
  pe_file("toolkit/cusparse64_12.dll", "NVJITLINK_120_0.dll");
  pe_file("stage/bin/tool.exe", "cusparse64_12.dll");
  EXPECT_THAT(scratch.bundle({}, "stage", Os::windows).paths(),
              ElementsAre("bin/cusparse64_12.dll", "bin/nvJitLink_120_0.dll"));
  EXPECT_THAT(scratch.load_rules(), IsEmpty());
}

}  // namespace cuship::test
