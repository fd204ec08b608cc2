// `cuship exec` around builds that know nothing of cuship.

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

constexpr const char* plain_kernel = "__global__ void k(int* p) { *p = 1; }\n";

}  // namespace

TEST(Exec, PassesTheStreamsTheWordsAndTheExitStatusThrough) {
  const Scratch scratch;
  scratch.make_empty("tmp");
  Command command = scratch.cuship_command({}, {{"TMPDIR", to_text(scratch / "tmp")}});
  command.argv = {
      "sh", "-c",
      R"(echo in | "$0" exec -- sh -c 'cat; echo "$@"; echo err >&2; exit 7' sh --json -j '' '${CUSHIP_JOBS}')",
      to_text(program())};
  const ProcessResult result = run(command);
  EXPECT_EQ(result.exit_code, 7);
  EXPECT_EQ(result.output, "in\n--json -j  ${CUSHIP_JOBS}\n");
  EXPECT_EQ(result.errors, "err\n");
  EXPECT_TRUE(fs::is_empty(scratch / "tmp"));

  EXPECT_EQ(scratch.cuship({"exec"}).exit_code, 2);
  EXPECT_EQ(scratch.cuship({"exec", "--archs", "native", "--", "true"}).exit_code, 2);
  const ProcessResult missing = scratch.cuship({"exec", "--", "no-such-build"});
  EXPECT_THAT(missing.errors, HasSubstr("cannot run no-such-build"));
  EXPECT_EQ(missing.exit_code, 127);
}

TEST(Exec, GivesJobsOnlyWhenAskedAndKeepsTheUsersOwnVariables) {
  const Scratch scratch;
  EXPECT_EQ(must_exec(scratch, "echo $MAKEFLAGS $MAX_JOBS $SOURCE_DATE_EPOCH $CUDAARCHS", {"-j", "3"},
                      {{"MAKEFLAGS", "-s"}})
                .output,
            "-s 3\n");
  EXPECT_EQ(must_exec(scratch, "echo $MAKEFLAGS $MAX_JOBS $CMAKE_BUILD_PARALLEL_LEVEL").output, "\n");

  // The first target waits a while for the second, which starts meanwhile only in a parallel make.
  scratch.write(
      "Makefile",
      "all: one two\none:\n\t@timeout 2 sh -c 'until rm started; do sleep .1; done' 2>/dev/null && echo "
      "parallel || echo serial\ntwo:\n\t@touch started\n");
  EXPECT_EQ(must_exec(scratch, "make", {"-j", "2"}).output, "parallel\n");
  EXPECT_EQ(must_exec(scratch, "make; rm started").output, "serial\n");
  EXPECT_EQ(must_exec(scratch, "make one two; rm started", {"-j", "2"}).output, "serial\n");
  EXPECT_EQ(scratch.cuship({"exec", "-j", "2", "--", "make", "-j2", "one", "two"}).output, "parallel\n");
}

TEST(Exec, AListThatTheBuildToolDidNotApplyIsAnError) {
  const Scratch scratch;
  scratch.write("k.cu", plain_kernel);
  scratch.write("main.cu", std::string(plain_kernel) + "int main() {}\n");
  scratch.write("Makefile", "k.o: k.cu\n\tnvcc -c k.cu\napp: main.cu\n\tnvcc main.cu -o app\n");
  scratch.write("build.ninja", "rule nvcc\n  command = nvcc -c $in -o $out\nbuild n.o: nvcc k.cu\n");
  const std::map<std::string, std::string> builds = {{"k.o", "make"}, {"app", "make app"}, {"n.o", "ninja"}};
  for (const auto& [file, line] : builds) {
    must_exec(scratch, line, {"--archs", "80-real"});
    EXPECT_THAT(must_exec(scratch, line, {"--archs", "80-real"}).rules(), IsEmpty()) << line;
    const Executed stale = exec(scratch, line, {"--archs", "90-real"});
    EXPECT_EQ(stale.status, 1) << line;
    EXPECT_THAT(stale.rules(), ElementsAre("archs-not-applied"));
    EXPECT_THAT(stale.messages, HasSubstr("the code in " + file + " is sm_80"));
    must_exec(scratch, "rm " + file + " && " + line, {"--archs", "90-real"});
    EXPECT_EQ(images_in(scratch, file), "sm_90");
  }
  EXPECT_THAT(must_exec(scratch, "true", {"--archs", "90"}).messages, HasSubstr("compiled no CUDA file"));
  EXPECT_EQ(exec(scratch, "env -u LD_PRELOAD nvcc -c k.cu", {"--archs", "90"}).status, 1);
}

TEST(Exec, CachesAMakefilesCudaAndCppWhateverPathStartsThem) {
  const Scratch scratch;
  scratch.write("my project/k.cu", plain_kernel);
  scratch.write("my project/main.cpp", "int main() {}\n");
  scratch.write("my project/Makefile",
                "app: k.o main.o\n\t$(NVCC) -o $@ $^\nk.o: k.cu\n\t$(NVCC) -c $<\nmain.o: main.cpp\n\tccache "
                "/usr/bin/g++ -c $<\n");
  scratch.make_empty("a temporary folder");
  const Environment env = {{"TMPDIR", to_text(scratch / "a temporary folder")},
                           {"CCACHE_DIR", to_text(scratch / "theirs")}};
  const std::string line = "make -B NVCC=" + nvcc_of("13") + " && ./app";
  EXPECT_THAT(must_exec(scratch, line, {}, env, "my project").recompiled(),
              ElementsAre("k.cu: first build with this cache", "main.cpp: first build with this cache"));
  const Executed again = must_exec(scratch, line, {}, env, "my project");
  EXPECT_EQ(again.count("cuda_cache", "hits"), 1);
  EXPECT_EQ(again.count("cpp_cache", "hits"), 1);
  EXPECT_THAT(again.rules(), IsEmpty());
  EXPECT_THAT(again.messages, HasSubstr("CUDA 1 of 1 hits, C++ 1 of 1 hits"));
}

TEST(Exec, ACmakeFolderStaysAnOrdinaryOneAndSeesItsHeaders) {
  const Scratch scratch;
  const Project project(scratch, ".");
  project.small_kernel();
  project.write("k.cu", "#include \"k.h\"\n");
  project.write("k.h", plain_kernel);
  must_exec(scratch, "cmake -G Ninja -B out && cmake --build out");
  EXPECT_EQ(must_exec(scratch, "cmake --build out --clean-first").count("cuda_cache", "hits"), 1);
  EXPECT_THAT(scratch.must_run({"ninja", "-C", "out"}), HasSubstr("no work to do"));
  project.write("k.h", "__global__ void changed() {}\n");
  EXPECT_THAT(scratch.must_run({"ninja", "-C", "out"}), HasSubstr("k.cu.o"));
}

TEST(Exec, ReachesTheNvccThatMesonStarts) {
  const Scratch scratch;
  scratch.write("meson.build", "project('p', 'cpp', 'cuda')\nshared_library('k', 'k.cu')\n");
  scratch.write("k.cu", plain_kernel);
  const std::string line = "meson setup out && meson compile -C out";
  EXPECT_THAT(must_exec(scratch, line, {"--archs", "86-real"}).recompiled(),
              ElementsAre("k.cu: first build with this cache"));
  EXPECT_EQ(images_in(scratch, "out/libk.so"), "sm_86");
  EXPECT_EQ(must_exec(scratch, "ninja -C out clean && ninja -C out", {"--archs", "86-real"})
                .count("cuda_cache", "hits"),
            1);
}

TEST(Exec, AVariantsListFillsInWhereTheBuildHasNoneAndReplacesOnlyWhenForced) {
  const Scratch scratch;
  const Project project(scratch, ".");
  scratch.write("k.cu", plain_kernel);
  const Strings options = {"--variant", "v", "-m", "matrix.yaml"};
  project.matrix("cuda: host, archs: [86-real]");
  EXPECT_THAT(must_exec(scratch, "nvcc -c k.cu", options).rules(), IsEmpty());
  EXPECT_EQ(images_in(scratch, "k.o"), "sm_86");
  EXPECT_THAT(must_exec(scratch, "nvcc -arch=compute_75 -c k.cu", options).rules(),
              ElementsAre("pin-changed"));
  EXPECT_EQ(images_in(scratch, "k.o"), "compute_75");
  project.matrix("cuda: host, archs: [86-real], force-archs: true");
  EXPECT_EQ(must_exec(scratch, "nvcc -arch=compute_75 -c k.cu", options).count("cuda_cache", "hits"), 1);
  EXPECT_EQ(images_in(scratch, "k.o"), "sm_86");
}

TEST(Exec, AFailedCompileShowsItsErrorOnceAndIsNotStored) {
  const Scratch scratch;
  for (const char* source : {"__global__ void k() { missing; }\n", "#include <missing>\n"}) {
    scratch.write("k.cu", source);
    const ProcessResult plain = run({.argv = {"nvcc", "-c", "k.cu"}, .folder = scratch.path()});
    const Executed executed = exec(scratch, "nvcc -c k.cu 2>&1");
    EXPECT_EQ(executed.status, plain.exit_code);
    EXPECT_EQ(executed.output, plain.output);
    EXPECT_FALSE(fs::exists(scratch / "k.o"));
  }
}

TEST(Exec, NamesAnNvccThatTheBuildHidFromIt) {
  const Scratch scratch;
  scratch.write("k.cu", plain_kernel);
  EXPECT_THAT(must_exec(scratch, "env -u LD_PRELOAD nvcc -ptx k.cu").messages,
              HasSubstr("nvcc ran past cuship's launcher for k.cu"));
}

TEST(Exec, IdleCoresCompileArchitecturesSideBySideButNeverMoreThanTheJobs) {
  const Scratch scratch;
  scratch.write("k.cu", plain_kernel);
  // Each cicc notes how many run at once. It lingers, to give the others time to start.
  write_nvcc_with_watched_cicc(scratch, "touch running/$$; sleep 1.5; ls running | wc -l >>counts",
                               "rm running/$$");
  scratch.make_empty("running");
  must_exec(scratch, "cuda/bin/nvcc -fatbin k.cu -o k.fatbin",
            {"--no-cache", "-j", "2", "--archs", "80-virtual;86-virtual;89-virtual;90-virtual"});
  const Strings counts = split(read_file(scratch / "counts"), "\n");
  EXPECT_EQ(counts.size(), 4);
  EXPECT_EQ(std::ranges::max(counts), "2");
}

}  // namespace cuship::test
