#include "audit/gates/gate_search.hpp"

#include "audit/gates/influences.hpp"
#include "audit/requests.hpp"

namespace cuship::audit {
namespace {

using namespace test;

class GateSearch : public ::testing::Test {
 protected:
  void add_unit(const std::string& name, const std::string& text, const Strings& flags = {}) {
    Strings argv = {"ccache", nvcc,  "-Iinclude", "-gencode=arch=compute_75,code=sm_75",
                    "-MD",    "-MF", name + ".d"};
    argv.insert(argv.end(), flags.begin(), flags.end());
    argv.insert(argv.end(), {"-x", "cu", "-c", name, "-o", name + ".o"});
    commands.push_back({scratch.path(), scratch.write(name, text), name + ".o", argv});
  }

  /// "file:line edges" for each gate.
  Strings search() {
    gates = find_gates(commands, scratch.path());
    Strings found;
    for (const Gate& gate : gates.list) found.push_back(to_string(gate.location) + " " + edges_text({gate}));
    return found;
  }

  Scratch scratch;
  std::string nvcc = "nvcc";
  std::vector<compiler::CompileCommand> commands;
  Gates gates;
};

TEST_F(GateSearch, FollowsConstantsFeatureMacrosRangesAndEqualities) {
  scratch.write("include/arch.h", R"(#pragma once
#define AMPERE 800
#define BLACKWELL 1000
#define AT_LEAST(x) (__CUDA_ARCH__ >= (x))
#if AT_LEAST(AMPERE)
#define HAS_ASYNC
#endif
)");
  add_unit("k.cu", R"(#include <arch.h>
#include <cuda_fp16.h>
#ifdef HAS_ASYNC
int a;
#endif
#if __CUDA_ARCH__ >= 860 && __CUDA_ARCH__ < LIMIT && CUDART_VERSION > 11000
int b;
#endif
#if defined(NEVER)
int c;
#elif __CUDA_ARCH__ == 890
int d;
#else
int e;
#endif
__device__ void f() { if constexpr (__CUDA_ARCH__ >= 1200) {} }
)",
           {"-DLIMIT=BLACKWELL"});
  EXPECT_THAT(search(), ElementsAre("include/arch.h:5 800", "k.cu:3 800", "k.cu:6 860, 1000",
                                    "k.cu:11 890, 900", "k.cu:16 1200"));
  EXPECT_THAT(gates.findings, IsEmpty());
  EXPECT_EQ(gates.list.at(3).condition, "#elif __CUDA_ARCH__ == 890");
  EXPECT_FALSE(fs::exists(scratch / "k.cu.d"));
}

TEST_F(GateSearch, IgnoresWhatChangesNoCode) {
  add_unit("k.cu", R"(#ifdef __CUDA_ARCH__
int on_every_gpu;
#endif
#if __CUDA_ARCH__ >= 800
#define UNUSED_FEATURE
#define SWITCHED_OFF_FEATURE
#endif
#if defined(SWITCHED_OFF_FEATURE) && defined(OPTION)
int a;
#endif
#if __CUDA_ARCH__ >= 900
#ifdef OPTION
int b;
#endif
#endif
#if __CUDA_ARCH__ < 700
#error too old
#endif
// #if __CUDA_ARCH__ >= 1000
)");
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_TRUE(gates.searched);
  EXPECT_THAT(gates.findings, IsEmpty());
}

TEST_F(GateSearch, SeesEachUnitAsIfAlone) {
  const std::string body = "#ifndef MIN\n#define MIN 750\n#endif\n#if __CUDA_ARCH__ >= MIN\nint a;\n#endif\n";
  scratch.write("guarded.h", "#ifndef GUARDED\n#define GUARDED\n" + body + "#endif\n");
  scratch.write("once.h", "#pragma once\n#include \"guarded.h\"\n#include \"once.h\"\n");
  scratch.write("forced.h", "#define MIN 1200\n");
  add_unit("a.cu", "#define MIN 800\n#include \"once.h\"\n#include \"guarded.h\"\n");
  add_unit("b.cu", "#include \"once.h\"\n");
  add_unit("c.cu", "#undef MIN\n#define MIN 890\n#include \"once.h\"\n", {"-DMIN=900"});
  add_unit("d.cu", "#include \"once.h\"\n", {"-DMIN=900"});
  add_unit("e.cu", "#include \"once.h\"\n", {"-include", "forced.h"});
  EXPECT_THAT(search(),
              ::testing::UnorderedElementsAre("guarded.h:6 750", "guarded.h:6 800", "guarded.h:6 890",
                                              "guarded.h:6 900", "guarded.h:6 1200"));
}

TEST_F(GateSearch, FindsAGateInAHeaderThatOnlySomeArchitecturesInclude) {
  scratch.write("new.h", "#if __CUDA_ARCH__ >= 900\nint a;\n#endif\n");
  add_unit("k.cu", "#if __CUDA_ARCH__ >= 800 && __has_include(\"new.h\")\n#include \"new.h\"\n#endif\n");
  EXPECT_THAT(search(), ElementsAre("k.cu:1 800", "new.h:1 900"));
}

/// The macros that the search sets must be those that nvcc does.
TEST_F(GateSearch, AgreesWithTheCompilerAboutSuffixes) {
  const Strings conditions = {"defined(__CUDA_ARCH_FEAT_SM90_ALL)", "defined(__CUDA_ARCH_SPECIFIC__)",
                              "__CUDA_ARCH_FAMILY_SPECIFIC__ == 1200",
                              "defined(__CUDA_ARCH_FAMILY_SPECIFIC__)"};
  std::string source;
  for (std::size_t i = 0; i < conditions.size(); ++i)
    source += fmt::format("#if {}\n__global__ void gate{}() {{}}\n#endif\n", conditions[i], i);
  add_unit("k.cu", source);
  ASSERT_EQ(search().size(), conditions.size());
  for (const std::string arch : {"90a", "120f"}) {
    const std::string ptx = scratch.must_run({"nvcc", "-arch=compute_" + arch, "-ptx", "k.cu", "-o", "-"});
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      EXPECT_EQ(gates.list[i].side_of(cuda::parse_arch(arch).value()) != gates.list[i].side_of({80}),
                contains(ptx, fmt::format("gate{}", i)))
          << conditions[i] << " for " << arch;
    }
  }
  Request request = list_request("13.0", "90", "H100");
  request.gates = gates;
  EXPECT_EQ(audit_list(request).findings.at(0).fix, "add 90a-real");
}

TEST_F(GateSearch, UsesTheRealToolkitsMacros) {
  nvcc = to_text(cuda_12_4() / "bin/nvcc");
  add_unit("k.cu",
           "#if CUDART_VERSION >= 12080 && __CUDA_ARCH__ >= 1200\nint a;\n#endif\n"
           "#if defined(__CUDA_ARCH_SPECIFIC__) || __CUDA_ARCH__ < 800\nint b;\n#endif\n");
  EXPECT_THAT(search(), ElementsAre("k.cu:4 800"));
}

TEST_F(GateSearch, TakesMacrosButNoGatesFromSystemHeaders) {
  scratch.write(
      "vendor/lib.h",
      "#if __CUDA_ARCH__ == 900\n#define LIB_HOPPER 1\n#endif\n#if __CUDA_ARCH__ >= 700\nint a;\n#endif\n");
  add_unit("k.cu", "#include <lib.h>\n#if LIB_HOPPER\nint b;\n#endif\n", {"-isystem", "vendor"});
  EXPECT_THAT(search(), ElementsAre("k.cu:2 900, 1000"));
}

TEST_F(GateSearch, ReadsALibraryOnceIfItsMacrosDecideNothingOfTheProjects) {
  scratch.write("vendor/lib.h",
                "#include <cuda.h>\n#if __CUDA_ARCH__ >= 900\n#define LIB_HOPPER 1\n#endif\n");
  add_unit("k.cu", "#include <lib.h>\n#if CUDA_VERSION >= 12000 && __CUDA_ARCH__ >= 800\nint b;\n#endif\n",
           {"-isystem", "vendor"});
  EXPECT_THAT(search(), ElementsAre("k.cu:2 800"));
  EXPECT_THAT(gates.findings, IsEmpty());
  const auto files_read = [&] { return sources_to_search(group_by_flags(commands, {}).at(0)).files.size(); };
  EXPECT_EQ(files_read(), 1);

  scratch.write("include/ours.h", "");
  scratch.write("vendor/lib.h", "#include <ours.h>\n");
  scratch.write("k.cu", "#include <lib.h>\n#include <ours.h>\n");
  EXPECT_EQ(files_read(), 3);
}

TEST_F(GateSearch, CondasPyTorchIsNotTheProjectsAndItsOtherHeadersAre) {
  scratch.write("env/conda-meta/history", "");
  for (const char* header : {"env/include/c10/a.h", "env/include/cutlass/a.h"})
    scratch.write(header, "#if __CUDA_ARCH__ >= 900\nint a;\n#endif\n");
  add_unit("k.cu", "#include <c10/a.h>\n#include <cutlass/a.h>\n", {"-Ienv/include"});
  EXPECT_THAT(search(), ElementsAre("env/include/cutlass/a.h:1 900"));
}

TEST_F(GateSearch, AnInstalledPythonPackageIsNotTheProjects) {
  scratch.write("venv/site-packages/lib.h",
                "#if __CUDA_ARCH__ >= 900\n#define LIB_HOPPER 1\nint a;\n#endif\n");
  add_unit("k.cu", "#include <lib.h>\n#if LIB_HOPPER\nint b;\n#endif\n", {"-Ivenv/site-packages"});
  EXPECT_THAT(search(), ElementsAre("k.cu:2 900"));
}

TEST_F(GateSearch, SaysWhatItCouldNotFollow) {
  add_unit("k.cu",
           "#include \"generated.h\"\n#if 0\n#include \"unused.h\"\n#endif\n#if __CUDA_ARCH__ >= 800\nint "
           "a;\n#endif\n");
  EXPECT_THAT(search(), ElementsAre("k.cu:5 800"));
  ASSERT_THAT(rules_of(gates.findings), ElementsAre("gates-incomplete"));
  EXPECT_EQ(gates.findings[0].location, (Location{"k.cu", 1}));
}

TEST_F(GateSearch, SaysWhereCodeMayDecideByTheValue) {
  add_unit("k.cu", R"(#define ADA 890
constexpr int ampere = 800;
__device__ void f(int* out) {
  *out = __CUDA_ARCH__;
  if (__CUDA_ARCH__ >= ADA) g();
  if (__CUDA_ARCH__ >= ampere) g();
  h<__CUDA_ARCH__>();
}
)");
  EXPECT_THAT(search(), ElementsAre("k.cu:5 890"));
  ASSERT_EQ(gates.findings.size(), 2U);
  EXPECT_EQ(gates.findings[0].location.line, 6);
  EXPECT_EQ(gates.findings[1].location.line, 7);
}

TEST_F(GateSearch, AFailedPreprocessorNeverPasses) {
  add_unit("k.cu", "#if __CUDA_ARCH__ >= 800\nint a;\n#endif\n", {"--no-such-option"});
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_FALSE(gates.searched);
  ASSERT_TRUE(has_errors(gates.findings));
  EXPECT_THAT(gates.findings[0].message, HasSubstr("no-such-option"));
}

TEST_F(GateSearch, StartsNoProgramWhereNoConditionalNamesTheArchitecture) {
  nvcc = "/nowhere/nvcc";
  add_unit(
      "k.cu",
      "#include <cstdio>\n#ifdef DEBUG\nint a;\n#endif\n__global__ void k(int* p) { *p = __CUDA_ARCH__; }\n");
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_TRUE(gates.searched);
}

}  // namespace
}  // namespace cuship::audit
