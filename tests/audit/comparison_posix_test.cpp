#include "audit/gates/comparison.hpp"

#include "audit/gates/gate_search.hpp"
#include "audit/gates/line_change.hpp"
#include "audit/requests.hpp"

namespace cuship::audit {
namespace {

using namespace test;
using ::testing::UnorderedElementsAre;

class GateComparison : public ::testing::Test {
 protected:
  void add_file(const std::string& name, const std::string& text, const Strings& flags = {}) {
    Strings argv = {nvcc, "-std=c++17", "-gencode=arch=compute_" + arch + ",code=compute_" + arch};
    argv.insert(argv.end(), flags.begin(), flags.end());
    argv.insert(argv.end(), {"-c", name, "-o", name + ".o"});
    commands.push_back({scratch.path(), scratch.write(name, text), name + ".o", argv});
  }

  /// "file:line edge" for each gate that `gpu` crosses, with "?" in place of the edge if it is only
  /// suspected.
  Strings crossed_by(int gpu) {
    options.source_root = scratch.path();
    gates = compare_architectures(find_gates(commands, scratch.path()),
                                  cuda_files_of(commands, scratch.path(), {}, {}), {gpu}, options);
    Strings found;
    for (const auto& [substitution, comparison] : gates.compared) {
      for (const Gate& gate : comparison.gates)
        found.push_back(to_string(gate.location) + " " + (gate.suspected ? "?" : edges_text({gate})));
    }
    return found;
  }

  static std::string kernel(const std::string& body) {
    return "__global__ void k(int* o) {\n" + body + "\n}\n";
  }
  static std::string gated_function(const std::string& name, const std::string& condition) {
    return fmt::format(
        "#if {1}\n__device__ int {0}() {{ return 2; }}\n#else\n__device__ int {0}() {{ return 1; "
        "}}\n#endif\n",
        name, condition);
  }

  Scratch scratch;
  std::string nvcc = "nvcc";
  std::string arch = "75";
  std::vector<compiler::CompileCommand> commands;
  ComparisonOptions options;
  Gates gates;
};

TEST_F(GateComparison, ReadsEveryHeaderThatTheCompilerReads) {
  for (const char* name : {"macro/a", "quoted/b", "vendors/c", "system/d", "forced/e"})
    scratch.write(std::string(name) + ".cuh",
                  gated_function(to_text(to_path(name).stem()), "__CUDA_ARCH__ >= 800"));
  scratch.write("vendors/cub/cub.cuh", "");
  add_file("k.cu",
           "#define HEADER \"macro/a.cuh\"\n#include HEADER\n#include \"b.cuh\"\n#include <c.cuh>\n#include "
           "<d.cuh>\n" +
               kernel("*o = a() + b() + c() + d() + e();"),
           {"-Xcompiler=-iquote,quoted", "-Ivendors", "-isystem", "system", "-include", "forced/e.cuh"});
  EXPECT_THAT(crossed_by(86),
              UnorderedElementsAre("macro/a.cuh:1 800", "quoted/b.cuh:1 800", "vendors/c.cuh:1 800",
                                   "system/d.cuh:1 800", "forced/e.cuh:1 800"));
  EXPECT_THAT(gates.findings, IsEmpty());
}

TEST_F(GateComparison, AsksTheFrontEndAboutAConstantOnlyIfSomethingNamesIt) {
  int asked = 0;
  options.memory.put = [&](const std::string&, const std::string&) { ++asked; };
  const std::string constant =
      "int first;\n#if __CUDA_ARCH__ >= 800\nconstexpr int most_warps = 48;\n#else\nconstexpr int most_warps "
      "= 32;\n#endif\n"
      "#define MOST most_##warps\n";
  add_file("k.cu", constant + kernel("*o = 1;"));
  EXPECT_THAT(crossed_by(86), IsEmpty());
  EXPECT_EQ(asked, 0);

  scratch.write("k.cu", constant + kernel("*o = MOST;"));
  EXPECT_THAT(crossed_by(86), ElementsAre("k.cu:2 800"));
  EXPECT_EQ(asked, 1);
}

TEST_F(GateComparison, FollowsMacrosThatTheToolkitDerivesFromTheArchitecture) {
  for (const std::string& compiler : {std::string("nvcc"), to_text(cuda_12_4() / "bin/nvcc")}) {
    nvcc = compiler;
    commands.clear();
    add_file("k.cu", "#include <nv/target>\n#include <cub/util_arch.cuh>\n" +
                         gated_function("f", "CUB_PTX_ARCH >= 800") +
                         kernel("NV_IF_ELSE_TARGET(NV_PROVIDES_SM_80, (*o = f();), (*o = 7;))"));
    EXPECT_THAT(crossed_by(80), UnorderedElementsAre("k.cu:3 800", "k.cu:9 800")) << compiler;
  }
}

TEST_F(GateComparison, FindsCodeThatOnlyTheSpecificTargetHas) {
  arch = "90";
  add_file("k.cu", gated_function("f", "defined(__CUDA_ARCH_FEAT_SM90_ALL)") + kernel("*o = f();"));
  EXPECT_THAT(crossed_by(90), ElementsAre("k.cu:1 900a"));
}

TEST_F(GateComparison, ComparesTheDeviceCodeOfClangsCudaMode) {
  const std::string unused =
      "template <class U> __device__ U never_used() {\n#if __CUDA_ARCH__ >= 860\nreturn 1;\n#endif\n}\n";
  commands.push_back({scratch.path(),
                      scratch.write("k.cu", unused + kernel("*o = 1;")),
                      "k.o",
                      {cuda_clang(), "--cuda-path=" + to_text(cuda_root()), "--cuda-gpu-arch=sm_80",
                       "--cuda-include-ptx=all", "-c", "k.cu"}});
  EXPECT_THAT(crossed_by(90), IsEmpty());
  scratch.write("k.cu", kernel("#if __CUDA_ARCH__ >= 890\n*o = 1;\n#else\n*o = 2;\n#endif"));
  EXPECT_THAT(crossed_by(90), ElementsAre("k.cu:2 890"));
  EXPECT_THAT(gates.findings, IsEmpty());
}

TEST_F(GateComparison, NamesTheConditionalAroundAMacroThatDiffers) {
  add_file("k.cu",
           "#if __CUDA_ARCH__ >= 860\n#define TILE 64\n#else\n#define TILE 32\n#endif\n"
           "#define AT_LEAST(x) (__CUDA_ARCH__ >= (x))\n" +
               kernel("#ifdef __CUDA_ARCH__\n*o = TILE;\nif constexpr (AT_LEAST(890)) o[1] = 2;\n"
                      "if constexpr (__CUDA_ARCH__ >= 700) o[2] = 2;\n#endif"));
  EXPECT_THAT(crossed_by(89), UnorderedElementsAre("k.cu:1 860", "k.cu:6 890"));
}

TEST_F(GateComparison, OnlySuspectsTheArchitectureAsAValue) {
  add_file("template.cu", "template <int A> __device__ int f() { return A >= 800 ? 2 : 1; }\n" +
                              kernel("#ifdef __CUDA_ARCH__\n*o = f<\n__CUDA_ARCH__>();\n#endif"));
  add_file("constant.cu", "constexpr int arch =\n#ifdef __CUDA_ARCH__\n__CUDA_ARCH__;\n#else\n0;\n#endif\n" +
                              kernel("if constexpr (arch >= 800) *o = 2;"));
  EXPECT_THAT(crossed_by(80), UnorderedElementsAre("template.cu:5 ?", "constant.cu:3 ?"));
}

TEST_F(GateComparison, ClearsAGateThatLeavesTheCodeAsItIs) {
  add_file(
      "k.cu",
      "#if __CUDA_ARCH__ >= 800\n#include <cuda_bf16.h>\n#define T 256\n#else\n#define T 256\n#endif\n"
      "template <class U> __device__ U never_used() {\n#if __CUDA_ARCH__ >= 800\nreturn 1;\n#endif\n}\n" +
          kernel("*o = T;"));
  EXPECT_THAT(crossed_by(80), IsEmpty());
  EXPECT_THAT(gates.list, Not(IsEmpty()));  // The quick search took them for gates.
}

TEST_F(GateComparison, AGateReachesOnlyTheFilesThatReadIt) {
  scratch.write("f.cuh", gated_function("f", "__CUDA_ARCH__ >= 800"));
  add_file("gated.cu", "#include \"f.cuh\"\n" + kernel("*o = f();"));
  add_file("plain.cu", kernel("*o = 1;"));
  ASSERT_THAT(crossed_by(80), ElementsAre("f.cuh:1 800"));
  EXPECT_THAT(gates.compared.begin()->second.gates[0].reaches, ElementsAre("gated.cu"));
}

TEST_F(GateComparison, KeepsTheFrontEndsAnswerAndNoticesAnEdit) {
  std::map<std::string, std::string> answers;
  options.memory.get = [&](const std::string& key) {
    return answers.contains(key) ? std::optional(answers.at(key)) : std::nullopt;
  };
  options.memory.put = [&](const std::string& key, const std::string& answer) { answers[key] = answer; };
  add_file("k.cu", kernel("#if __CUDA_ARCH__ >= 800\n*o = 2;\n#endif"));
  ASSERT_THAT(crossed_by(80), ElementsAre("k.cu:2 800"));
  ASSERT_EQ(answers.size(), 1U);
  answers.begin()->second = "same";
  EXPECT_THAT(crossed_by(80), IsEmpty());
  scratch.write("k.cu", kernel("#if __CUDA_ARCH__ >= 800\n*o = 3;\n#endif"));
  EXPECT_THAT(crossed_by(80), ElementsAre("k.cu:2 800"));
}

TEST_F(GateComparison, AFileThatCannotBePreprocessedIsReportedAndKeepsItsSuspects) {
  add_file("k.cu", "#include \"generated.h\"\n" + kernel("#if __CUDA_ARCH__ >= 800\n*o = 2;\n#endif"));
  EXPECT_THAT(crossed_by(80), ElementsAre("k.cu:3 800"));
  ASSERT_THAT(rules_of(gates.findings), ElementsAre("gates-incomplete"));
  EXPECT_THAT(gates.findings[0].message, HasSubstr("generated.h"));
}

TEST(LineChange, TellsADecisionFromAValue) {
  const auto change = [](const std::string& row) {
    return change_between(replace_all(row, "A", "750"), 750, replace_all(row, "A", "900"), 900);
  };
  EXPECT_EQ(change("if (A >= 700) f();"), LineChange::none);
  EXPECT_EQ(change("if ((A) >= (800)) f();"), LineChange::code);
  EXPECT_EQ(change("if (800 <= A) f();"), LineChange::code);
  EXPECT_EQ(change("if (A >= 700 + 100) f();"), LineChange::value);
  EXPECT_EQ(change("printf(\"%d\", A);"), LineChange::value);
  EXPECT_EQ(change_between("f(1);", 750, "f( 1 );", 900), LineChange::none);
  EXPECT_EQ(change_between("f(1);", 750, "f(2);", 900), LineChange::code);
}

}  // namespace
}  // namespace cuship::audit
