// An unchanged kernel is not compiled twice, and the report says what happened.

#include <fmt/format.h>

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

constexpr const char* two_archs = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";

constexpr const char* branching_kernel = R"(#include "common.h"
__global__ void k(int* p) {
#if __CUDA_ARCH__ >= 900
  *p = 9001;
#else
  *p = 8001;
#endif
}
const char* host() { return "first"; }
)";

class KernelReuse : public ::testing::Test {
 protected:
  KernelReuse() {
    scratch.write("common.h", "");
    scratch.write("k.cu", branching_kernel);
  }

  void replace(const std::string& from, const std::string& to) const {
    scratch.write("k.cu", replace_all(read_file(scratch / "k.cu"), from, to));
  }

  Executed compile(const std::string& flags, const Strings& options = {}) const {
    return must_exec(scratch, fmt::format("{} {} -c k.cu -o k.o", nvcc, flags), options, env);
  }

  void expect_same_without_cache(const std::string& flags) const {
    const std::string cached = read_file(scratch / "k.o");
    compile(flags, {"--no-cache"});
    EXPECT_TRUE(cached == read_file(scratch / "k.o")) << flags;
  }

  const Scratch scratch{};
  std::string nvcc = "nvcc";
  Environment env = every_fingerprint;
};

class KernelReuseWith : public KernelReuse,
                        public ::testing::WithParamInterface<std::pair<std::string, std::string>> {};

}  // namespace

TEST_F(KernelReuse, OnlyTheArchitectureWhoseCodeChangedIsCompiled) {
  Executed executed = compile(two_archs);
  EXPECT_EQ(executed.kernels(), "0 reused, 2 compiled");
  EXPECT_THAT(executed.recompiled(), ElementsAre("k.cu: first build with this cache"));

  scratch.write("common.h", "int declared(int);\n");
  EXPECT_THAT(compile(two_archs).recompiled(), ElementsAre("k.cu: common.h changed; kernels reused"));

  replace("9001", "9002");
  replace("first", "second");
  executed = compile(two_archs);
  EXPECT_EQ(executed.kernels(), "1 reused, 1 compiled");
  EXPECT_THAT(executed.recompiled(), ElementsAre("k.cu: k.cu changed; kernels reused for 80"));

  const std::string three_archs =
      std::string(two_archs) + " -gencode arch=compute_86,code=sm_86 -compress-mode=size";
  EXPECT_THAT(compile(three_archs).recompiled(),
              ElementsAre("k.cu: new architecture 86, flag -compress-mode added; kernels reused for 80, 90"));
  expect_same_without_cache(three_archs);
  executed = compile(three_archs);
  EXPECT_EQ(executed.kernels(), "3 reused, 0 compiled");
  EXPECT_THAT(executed.recompiled(), IsEmpty());
}

TEST_F(KernelReuse, AKernelThatOnlyMovesIsReused) {
  compile("");
  replace("__global__", "\n// A comment.\nint on_host() {\n  return 1;\n}\n__global__");
  EXPECT_EQ(compile("").kernels(), "1 reused, 0 compiled");
  expect_same_without_cache("");
}

TEST_F(KernelReuse, ACommentRunsNoCiccAndADeclarationOnlyItsFrontEnd) {
  write_nvcc_with_watched_cicc(scratch, "echo \"$*\" >>runs", "true");
  nvcc = "cuda/bin/nvcc";
  const auto runs_after = [&](const std::string& header) {
    scratch.write("common.h", header);
    scratch.write("runs", "");
    compile("");
    return split(read_file(scratch / "runs"), "\n");
  };
  runs_after("");
  runs_after("int first;\n");
  EXPECT_THAT(runs_after("// A comment.\n\nint first;\n"), IsEmpty());
  expect_same_without_cache("");
  EXPECT_THAT(runs_after("int first;\nint declared(int);\n"), ElementsAre(HasSubstr(" -lto ")));
}

TEST_F(KernelReuse, AKernelThatKnowsItsLineIsCompiledWhenItMoves) {
  scratch.write("k.cu", "__global__ void k(int* p) { *p = __builtin_LINE(); }\n");
  compile("");
  replace("__global__", "\n__global__");
  EXPECT_EQ(compile("").kernels(), "0 reused, 1 compiled");
}

TEST_F(KernelReuse, ALineTableDoesNotDependOnWhenItsSourcesWereSaved) {
  for (const char* flag : {"-lineinfo", "-G"}) {
    compile(flag);
    fs::last_write_time(scratch / "k.cu", fs::last_write_time(scratch / "k.cu") - std::chrono::hours(1));
    EXPECT_THAT(compile(flag).recompiled(), IsEmpty());
    expect_same_without_cache(flag);
  }
}

TEST_F(KernelReuse, TheObjectIsTheOneThatNvccMakesByItself) {
  compile("");
  scratch.write("common.h", "int declared(int);\n");
  ASSERT_EQ(compile("").kernels(), "1 reused, 0 compiled");
  const std::string cached = read_file(scratch / "k.o");
  scratch.must_run({"nvcc", "-c", "k.cu", "-o", "k.o", "-objtemp"});
  EXPECT_TRUE(cached == read_file(scratch / "k.o"));
}

TEST_P(KernelReuseWith, AHeaderEditCompilesNoKernel) {
  nvcc = nvcc_of(GetParam().first);
  const std::string flags = "-extended-lambda " + GetParam().second;
  // With no ordinary external symbol, nvcc would name the file's symbols at random.
  scratch.write("k.cu", R"(#include "common.h"
namespace { template <class F> __global__ void apply(F f, int* p) { *p = f(); } }
template <int N> void launch(int* p) { apply<<<1, 1>>>([] __device__() { return N; }, p); }
template void launch<3>(int*);
)");
  compile(flags);
  scratch.write("common.h", "int declared(int);\nstruct Unused {};\n");
  const Executed executed = compile(flags);
  EXPECT_EQ(executed.kernels(), "1 reused, 0 compiled") << executed.messages;
  expect_same_without_cache(flags);
}

INSTANTIATE_TEST_SUITE_P(Flags, KernelReuseWith,
                         ::testing::Values(std::pair{"12.4", "-rdc=true"}, std::pair{"12.4", "-lineinfo"},
                                           std::pair{"13", "-rdc=true"}, std::pair{"13", "-lineinfo"}));

TEST_F(KernelReuse, WarningsAreReplayedWithTheirTrueLines) {
  scratch.write("k.cu", "__global__ void k() {\n#ifdef __CUDA_ARCH__\nint unused;\n#endif\n}\n");
  compile("-Xptxas -v");
  replace("__global__", "\n\n__global__");
  for (const int hits : {0, 1}) {
    const Executed executed = compile("-Xptxas -v");
    EXPECT_EQ(executed.count("cuda_cache", "hits"), hits);
    EXPECT_EQ(executed.kernels(), "1 reused, 0 compiled");
    EXPECT_THAT(executed.messages, HasSubstr("k.cu(5): warning"));
    EXPECT_THAT(executed.messages, HasSubstr(" registers"));
  }
}

TEST_F(KernelReuse, AFingerprintIsTakenOnlyWhereItCanPay) {
  env.clear();
  write_nvcc_with_watched_cicc(scratch, "echo \"$*\" >>runs", "true");
  nvcc = "cuda/bin/nvcc";
  const auto fingerprints_after = [&](const std::string& header) {
    scratch.write("common.h", header);
    scratch.write("runs", "");
    const std::string kernels = compile("").kernels();
    return kernels + (contains(read_file(scratch / "runs"), " -lto ") ? ", with a fingerprint" : "");
  };
  EXPECT_EQ(fingerprints_after(""), "0 reused, 1 compiled");
  EXPECT_EQ(fingerprints_after("int declared();\n"), "0 reused, 1 compiled");

  // The optimiser takes many times as long as the front end on this one.
  scratch.write("k.cu", R"(#include "common.h"
__global__ void k(double* p) {
#pragma unroll
  for (int i = 0; i < 400; ++i) p[i] = pow(p[i + 1], scale);
})");
  EXPECT_EQ(fingerprints_after("constexpr double scale = 2.5;\n"), "0 reused, 1 compiled");
  EXPECT_EQ(fingerprints_after("constexpr double scale = 2.5;\nint declared();\n"),
            "1 reused, 0 compiled, with a fingerprint");
  EXPECT_EQ(fingerprints_after("constexpr double scale = 3.5;\nint declared();\n"), "0 reused, 1 compiled");
}

TEST_F(KernelReuse, AnOptionThatCushipHasNeverSeenKeepsIt) {
  write_nvcc_with_watched_cicc(
      scratch, R"(for a; do shift; [ "$a" = --simt-only ] || set -- "$@" "$a"; done)", "true");
  nvcc = "cuda/bin/nvcc";
  compile("-Xcicc=--simt-only");
  scratch.write("common.h", "int declared(int);\n");
  const Executed executed = compile("-Xcicc=--simt-only");
  EXPECT_EQ(executed.kernels(), "1 reused, 0 compiled");
  EXPECT_THAT(executed.rules(), IsEmpty());
}

TEST_F(KernelReuse, ACiccWhoseIrHidesAnEditFailsTheSelfTest) {
  // This cicc drops launch bounds when it is asked for the IR.
  write_nvcc_with_watched_cicc(scratch, R"sh(case "$*" in *" -lto "*) for a; do case $a in *.ii)
sed -i -E 's/__attribute__\(\(launch_bounds\([0-9]+\)\)\) ?//; s/ +/ /g' "$a";; esac; done;; esac)sh",
                               "true");
  nvcc = "cuda/bin/nvcc";
  compile("");
  replace("void k", "void __launch_bounds__(64) k");
  const Executed executed = compile("");
  EXPECT_EQ(executed.kernels(), "0 reused, 1 compiled");
  EXPECT_THAT(executed.rules(), ElementsAre("no-fingerprint"));
  EXPECT_THAT(executed.messages, HasSubstr("one fingerprint gave two kinds of PTX"));
}

TEST_F(KernelReuse, DebugCodeIsReusedOnlyWhereItIsTheSame) {
  compile("-G");
  for (const char* before :
       {"#ifndef __CUDA_ARCH__\nint more;\n#endif\n", "int declared(int);\n", "struct Unused {};"}) {
    replace("__global__", before + std::string("__global__"));
    compile("-G");
    expect_same_without_cache("-G");
  }
  replace("more", "other");
  EXPECT_EQ(compile("-G").kernels(), "1 reused, 0 compiled");
}

TEST_F(KernelReuse, AnotherPythonsHeadersInATemporaryFolderCompileNoKernel) {
  nvcc = nvcc_of("12.4");
  replace("common.h", "Python.h");
  for (const std::string python : {"311", "312"}) {
    scratch.write("pip-" + python + "/Python.h", "struct Object { int v" + python + "; };\n");
    const Executed executed = must_exec(
        scratch, fmt::format("mkdir t{0} && {1} -I$PWD/pip-{0} -DPY={0} -c k.cu -o t{0}/k.o", python, nvcc),
        {}, env);
    if (python == "312") {
      EXPECT_THAT(executed.recompiled(),
                  ElementsAre("k.cu: flag -DPY, -I changed, Python.h changed; kernels reused"));
    }
  }
}

TEST(KernelReuseInABuild, ReachesAnotherCheckoutAndTheKeyTurnsItOff) {
  const Scratch scratch;
  const Project first(scratch, "a");
  const Project second(scratch, "b");
  const std::string keys = "cuda: host, archs: [80-real], cuda-flags: -lineinfo";
  for (const Project* project : {&first, &second}) {
    project->small_kernel();
    project->write("k.cu", branching_kernel);
    project->write("common.h", project == &first ? "" : "int declared(int);\n");
    project->matrix(keys);
  }
  EXPECT_THAT(first.must_build({}, every_fingerprint).messages, HasSubstr("k.cu.o (compiled, "));
  const Built reused = second.must_build({}, every_fingerprint);
  EXPECT_EQ(reused.variant["device_cache"], Json({{"reused", 1}, {"compiled", 0}}));
  EXPECT_EQ(reused.variant["recompiled"],
            Json::parse(R"([{"file": "k.cu", "why": "common.h changed; kernels reused"}])"));
  EXPECT_THAT(reused.messages, HasSubstr("k.cu.o (kernels reused, "));
  EXPECT_THAT(reused.messages, HasSubstr("common.h changed; kernels reused: k.cu"));
  EXPECT_EQ(second.must_build({"--no-cache"}).sha256(), reused.sha256());

  second.matrix(keys + ", fingerprint: false");
  second.write("common.h", "int another(int);\n");
  EXPECT_EQ(second.must_build({}, every_fingerprint).variant["device_cache"],
            Json({{"reused", 0}, {"compiled", 1}}));
}

}  // namespace cuship::test
