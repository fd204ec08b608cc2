#include "audit/loader/loadability.hpp"

#include "archive/entry.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

/// An inventory of one tree, written down file by file. Names that end in .exe or .dll are for Windows.
class LoadLayout {
 public:
  explicit LoadLayout(const std::string& name = "demo.tar.zst",
                      audit::Tree::Kind kind = audit::Tree::Kind::archive) {
    add_tree(name, kind);
  }

  void add_tree(const std::string& name, audit::Tree::Kind kind = audit::Tree::Kind::archive) {
    inventory.trees.push_back({kind, name, name.ends_with(".zip")});
  }

  /// The result is valid until the next file is added.
  binary::Binary& add(const std::string& path, const Strings& needs = {},
                      const std::optional<std::string>& runpath = {}) {
    const bool library = contains(path, ".so") || path.ends_with(".dll");
    binary::Binary file{.role = library ? binary::Role::shared_library : binary::Role::executable,
                        .os = path.ends_with(".exe") || path.ends_with(".dll") ? Os::windows : Os::linux_os,
                        .cpu = "x64",
                        .soname = library ? archive::leaf_of(path) : "",
                        .runpath = runpath};
    for (const std::string& name : needs) file.imports.push_back({name});
    inventory.files.push_back({path, inventory.trees.size() - 1, path, 100});
    return inventory.files.back().binary.emplace(file);
  }

  void link(const std::string& path, const std::string& target) {
    inventory.links.push_back({path, 0, path, target});
  }

  Findings findings(const audit::LoaderOptions& options = {}) const {
    return audit::check_loadability(inventory, options).findings;
  }
  /// Such as "error missing-library libx.so"
  Strings verdicts(const audit::LoaderOptions& options = {}) const {
    Strings lines;
    for (const Finding& finding : findings(options))
      lines.push_back(std::string(to_string(finding.severity)) + " " + finding.rule + " " + finding.subject);
    return lines;
  }

  audit::Inventory inventory;
};

}  // namespace

TEST(Loadability, AWholeReleasePasses) {
  LoadLayout layout;
  layout.add("demo/bin/tool", {"libx.so.0", "libc.so.6", "libcuda.so.1", "libstdc++.so.6"},
             "$ORIGIN:${ORIGIN}/../lib64");
  layout.add("demo/lib/libx.so.0.1", {"libm.so.6"});
  layout.link("demo/lib/libx.so.0", "libx.so.0.1");
  layout.link("demo/lib64", "lib");
  EXPECT_THAT(layout.verdicts({.strict = true, .os = Os::linux_os, .cpu = Cpu::x64}), IsEmpty());
}

TEST(Loadability, ACondaPackagesDependenciesMayHaveItsLibraries) {
  LoadLayout layout("d-1-0.tar.bz2");
  layout.add("lib/libd.so", {"libpng16.so.16", "libmpi.so.40", "libavcodec.so.58", "libcudart.so.13"},
             "$ORIGIN/.");
  layout.add("info/recipe/nvcuda.dll");
  audit::Tree& tree = layout.inventory.trees[0];
  tree.installer = audit::Tree::Installer::conda;
  tree.package = {.kind = audit::Package::Kind::conda,
                  .requirements = {{"libpng"}, {"openmpi"}, {"cuda-version"}}};
  EXPECT_THAT(layout.verdicts(), ElementsAre("warning missing-library libavcodec.so.58",
                                             "warning missing-library libcudart.so.13"));
  EXPECT_EQ(layout.findings().back().fix, "require cuda-cudart");
  tree.package->requirements.push_back({"ffmpeg"});
  EXPECT_THAT(layout.verdicts(), ElementsAre("note missing-library libavcodec.so.58",
                                             "warning missing-library libcudart.so.13"));
}

TEST(Loadability, AProgramNeedsTheSystemsLoader) {
  LoadLayout layout;
  layout.add("good").interpreter = "/lib64/ld-linux-x86-64.so.2";
  layout.add("bad").interpreter = "/home/builder/glibc/ld-linux-x86-64.so.2";
  EXPECT_THAT(layout.verdicts(), ElementsAre("error missing-library bad"));
}

TEST(Loadability, CusparseWithoutNvJitLinkNamesBoth) {
  LoadLayout layout("demo.zip");
  layout.add("tool.exe",
             {"CUSPARSE64_12.DLL", "KERNEL32.dll", "api-ms-win-crt-heap-l1-1-0.dll", "nvcuda.dll"});
  layout.add("cusparse64_12.dll", {"nvJitLink_120_0.dll"});
  ASSERT_THAT(layout.verdicts(), ElementsAre("error missing-library nvJitLink_120_0.dll"));
  EXPECT_THAT(layout.findings()[0].message, HasSubstr("cusparse64_12.dll needs nvJitLink_120_0.dll"));
}

TEST(Loadability, RuntimeDllsMustBeBundledInACompanionOrExternal) {
  LoadLayout layout("demo.zip");
  layout.add("tool.exe", {"cudart64_12.dll"});
  EXPECT_THAT(layout.verdicts(), ElementsAre("error missing-library cudart64_12.dll"));
  EXPECT_THAT(layout.verdicts({.external = {"CUDART64_*.dll"}}), IsEmpty());
  EXPECT_THAT(layout.verdicts({.companion = {"cudart64_12.dll"}}), IsEmpty());
  EXPECT_THAT(layout.verdicts({.companion = {"bin/cudart64_12.dll"}}),
              ElementsAre("error unreachable-library cudart64_12.dll"));
  layout.add_tree("runtime.zip");
  layout.add("cudart64_12.dll");
  EXPECT_THAT(layout.findings().at(0).fix, HasSubstr("runtime.zip has it"));
}

TEST(Loadability, TheDriverLibraryIsNeverBundledEvenRenamed) {
  LoadLayout layout("demo-1.0-py3-none-any.whl");
  layout.add("demo.libs/libcuda-0a1b2c3d.so.570.133.07");
  layout.add("demo.libs/libstub.so").soname = "libcuda.so.1";
  EXPECT_THAT(layout.verdicts({.external = {"*"}}),
              ElementsAre("error bundled-driver demo.libs/libcuda-0a1b2c3d.so.570.133.07",
                          "error bundled-driver demo.libs/libstub.so"));
}

TEST(Loadability, ANeededLinkInAZipIsAWarningAndItsRemainsAnError) {
  LoadLayout layout("demo.zip");
  layout.add("tool", {"libx.so.0"}, "$ORIGIN");
  layout.add("libx.so.0.1");
  layout.link("libx.so.0", "libx.so.0.1");
  EXPECT_THAT(layout.verdicts(), ElementsAre("warning zip-link libx.so.0"));
  layout.inventory.links.clear();
  layout.inventory.files.push_back({"libx.so.0", 0, "libx.so.0", 11});
  EXPECT_THAT(layout.verdicts(), ElementsAre("error not-a-library libx.so.0"));
}

TEST(Loadability, ALoneFileOrAPackageNeedNotStandAlone) {
  LoadLayout lone("libx.so", audit::Tree::Kind::file);
  lone.add("libx.so", {"libcudart.so.13"}, "/usr/local/cuda/lib64");
  EXPECT_THAT(lone.verdicts(),
              ElementsAre("note missing-library libcudart.so.13", "warning absolute-runpath libx.so"));
  EXPECT_THAT(lone.verdicts({.strict = true}),
              ElementsAre("error missing-library libcudart.so.13", "error absolute-runpath libx.so"));
  LoadLayout wheel("x.whl");
  wheel.add("x/_c.so", {"libtorch.so"});
  EXPECT_THAT(wheel.verdicts(), ElementsAre("warning missing-library libtorch.so"));
}

TEST(Loadability, AnUnreachableLibraryGetsTheRunpathToAdd) {
  LoadLayout layout;
  layout.add("bin/tool", {"libx.so"}, "$ORIGIN");
  layout.add("lib/libx.so");
  ASSERT_THAT(layout.verdicts(), ElementsAre("error unreachable-library libx.so"));
  EXPECT_EQ(layout.findings()[0].fix, "add $ORIGIN/../lib to the RUNPATH of bin/tool");
}

TEST(Loadability, APlugInMayCountOnWhatTheProgramLoaded) {
  LoadLayout layout;
  layout.add("tool", {"libx.so"}, "$ORIGIN");
  layout.add("libx.so");
  layout.add("plugins/libp.so", {"libx.so", "libgomp.so.1", "libexpat.so.1"});
  EXPECT_THAT(layout.verdicts(),
              ElementsAre("warning unreachable-library libx.so", "warning usual-library libexpat.so.1",
                          "warning usual-library libgomp.so.1"));
}

TEST(Loadability, NvrtcNeedsItsBuiltinsAndAnRpathToFindThem) {
  LoadLayout layout;
  binary::Binary& nvrtc = layout.add("lib/libnvrtc.so.13");
  nvrtc.nvidia = true;
  nvrtc.opened_by_name = {"nvrtc-builtins"};
  layout.add("bin/tool", {"libnvrtc.so.13"}, "$ORIGIN/../lib");
  EXPECT_THAT(layout.verdicts(), ElementsAre("error missing-library nvrtc-builtins"));
  layout.add("lib/libnvrtc-builtins.so.13.0");
  ASSERT_THAT(layout.verdicts(), ElementsAre("error unreachable-library libnvrtc-builtins.so.13.0"));
  EXPECT_THAT(layout.findings()[0].fix, HasSubstr("--disable-new-dtags"));
  binary::Binary& tool = layout.inventory.files[1].binary.value();
  std::swap(tool.rpath, tool.runpath);
  EXPECT_THAT(layout.verdicts(), IsEmpty());
}

TEST(Loadability, RunpathEntriesMustStartAtOrigin) {
  LoadLayout layout;
  layout.add("a", {}, "/home/build/lib:$ORIGIN");
  layout.add("b", {}, "$ORIGIN:::");
  layout.add("c").rpath = "lib";
  EXPECT_THAT(layout.verdicts(),
              ElementsAre("error absolute-runpath a", "error empty-runpath b", "error relative-runpath c"));
}

TEST(Loadability, FloorsNameTheirFileAndAreHeldToTheCeiling) {
  LoadLayout layout;
  layout.add("a").version_needs = {
      {"libc.so.6", "GLIBC_2.9"}, {"libc.so.6", "GLIBC_PRIVATE"}, {"libstdc++.so.6", "CXXABI_1.3.13"}};
  layout.add("b").version_needs = {{"libc.so.6", "GLIBC_2.28", "statx"},
                                   {"libstdc++.so.6", "GLIBCXX_3.4.21"}};
  const audit::Loadability result = audit::check_loadability(layout.inventory);
  EXPECT_EQ(result.glibc, (audit::Floor{{{2, 28}}, "b", "statx"}));
  EXPECT_EQ(result.libstdcxx, (audit::Floor{{{3, 4, 29}}, "a"}));
  EXPECT_THAT(layout.verdicts({.glibc = Version{{2, 34}}}), IsEmpty());
  EXPECT_THAT(layout.verdicts({.glibc = Version{{2, 28}}}), ElementsAre("error libstdcxx-floor a"));
  EXPECT_THAT(layout.verdicts({.glibc = Version{{2, 27}}}), Contains("error glibc-floor b"));
}

TEST(Loadability, ABundledLibstdcxxSetsNoFloorAndMustBeNewEnough) {
  LoadLayout layout;
  layout.add("tool", {"libstdc++.so.6"}, "$ORIGIN").version_needs = {{"libstdc++.so.6", "GLIBCXX_3.4.30"}};
  layout.add("libstdc++.so.6").versions_defined = {"GLIBCXX_3.4.29"};
  EXPECT_FALSE(audit::check_loadability(layout.inventory).libstdcxx);
  EXPECT_THAT(layout.verdicts(), ElementsAre("error missing-symbol-version libstdc++.so.6"));
}

TEST(Loadability, EveryBinaryIsForTheReleasesPlatform) {
  LoadLayout layout;
  layout.add("a");
  layout.add("b.exe");
  layout.add("c").cpu = "arm64";
  EXPECT_THAT(layout.verdicts(), ElementsAre("error wrong-cpu c"));
  EXPECT_THAT(layout.verdicts({.os = Os::linux_os, .cpu = Cpu::arm64}),
              ElementsAre("error wrong-cpu a", "error wrong-os b.exe"));
  LoadLayout named("demo-1.0-linux-aarch64.tar.gz");
  named.add("a");
  EXPECT_THAT(named.verdicts(), ElementsAre("error wrong-cpu a"));
}

TEST(Loadability, LinksMustLeadToSomethingInside) {
  LoadLayout layout;
  layout.link("absolute", "/usr/lib/libz.so.1");
  layout.link("gone", "nothing");
  layout.link("loop", "loop");
  layout.link("up", "../x");
  layout.link("fine", "empty");
  layout.inventory.folders.push_back({0, "empty"});
  EXPECT_THAT(layout.verdicts(), ElementsAre("error dangling-link absolute", "error dangling-link gone",
                                             "error dangling-link loop", "error dangling-link up"));
}

}  // namespace cuship::test
