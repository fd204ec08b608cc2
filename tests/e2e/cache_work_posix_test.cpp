// Which programs a compile under cuship starts: no compiler on a hit, and each step once on a miss.

#include <fmt/format.h>

#include "base/quoting.hpp"
#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

class CacheWork : public ::testing::Test {
 protected:
  CacheWork() {
    scratch.write("a.h", "#warning from the header\n");
    scratch.write("a.cpp", "#include \"a.h\"\nint a() { return 1; }\n");
    scratch.write("k.cu", "#include \"a.h\"\n__global__ void k(int* p) { *p = 1; }\n");
  }

  /// Runs cuship under strace, and gives how often each real tool got the project's files.
  std::string tools_of(const Strings& arguments) {
    Command command = scratch.cuship_command(arguments);
    command.argv.insert(command.argv.begin(),
                        {"strace", "-fqqz", "--seccomp-bpf", "-s999", "-etrace=execve", "-otrace"});
    last = run(command);
    EXPECT_TRUE(last.ok()) << last.errors;
    std::map<std::string, int> counts;
    for (const std::string& row : split(read_file(scratch / "trace"), "\n")) {
      const Strings parts = split(row, "\"");
      if (parts.size() < 2 || contains(parts[1], "stand-ins") ||
          !(contains(row, "a.cpp") || contains(row, "k.cu") || contains(row, "k.o")))
        continue;
      const std::string tool = to_text(to_path(parts[1]).filename());
      if (has(Strings{"cc1plus", "cudafe++", "cicc", "ptxas"}, tool)) ++counts[tool];
    }
    Strings rows;
    for (const auto& [tool, count] : counts) rows.push_back(fmt::format("{} {}", tool, count));
    return join(rows, ", ");
  }

  std::string tools_of_line(const std::string& line) { return tools_of({"exec", "--", "sh", "-c", line}); }

  const Scratch scratch;
  ProcessResult last;
};

}  // namespace

TEST_F(CacheWork, AMissRunsWhatThePlainCompilerRunsAndAHitRunsNothing) {
  const std::map<std::string, std::string> tools_by_line = {
      {"g++ -c a.cpp", "cc1plus 1"},
      {"nvcc -c k.cu", "cc1plus 3, cicc 1, cudafe++ 1, ptxas 1"},
      {nvcc_of("12.4") + " -c k.cu", "cc1plus 3, cicc 1, cudafe++ 1, ptxas 1"}};
  for (const auto& [compile, tools] : tools_by_line) {
    const std::string line = "rm -f k.o k.d; " + compile + " -o k.o -MD -MF k.d; cksum k.o; cat k.d";
    EXPECT_EQ(tools_of_line(line), tools);
    const ProcessResult missed = last;
    EXPECT_EQ(tools_of_line(line), "");
    EXPECT_EQ(last.output, missed.output);
    EXPECT_THAT(last.output, HasSubstr("a.h"));
    EXPECT_THAT(last.errors, HasSubstr("#warning from the header"));
  }
}

TEST_F(CacheWork, AFreshCheckoutRunsNothing) {
  const std::string line = "g++ -c a.cpp && nvcc -c k.cu";
  must_exec(scratch, line);
  for (const char* name : {"a.h", "a.cpp", "k.cu"}) scratch.write(name, read_file(scratch / name));
  EXPECT_EQ(tools_of_line(line), "");
}

TEST_F(CacheWork, AnIncludeFolderCountsOnlyIfItGivesTheFileSomething) {
  scratch.write("a.cpp", "#include <v.h>\nint a() { return VALUE; }\n");
  scratch.write("far/v.h", "#define VALUE 1\n");
  scratch.write("pip-1/unrelated.h", "");
  scratch.write("pip-2/unrelated.h", "");
  scratch.write("pip-3/v.h", "#define VALUE 2\n");
  tools_of_line("g++ -Ipip-1 -Ifar -c a.cpp");
  const std::string first = read_file(scratch / "a.o");
  EXPECT_EQ(tools_of_line("g++ -Ipip-2 -Ifar -isystem absent -c a.cpp"), "");
  EXPECT_NE(tools_of_line("g++ -Ipip-3 -Ifar -c a.cpp"), "");
  EXPECT_FALSE(read_file(scratch / "a.o") == first);
}

TEST_F(CacheWork, DeviceCodeAloneHitsAndNeedsNoCiccForTheSameText) {
  for (const std::string kind : {"-fatbin", "-ptx", "-cubin"}) {
    const std::string line = "nvcc " + kind + " k.cu -o k" + kind;
    scratch.write("a.h", "#define UNUSED 1\n");
    must_exec(scratch, line);
    const std::string first = read_file(scratch / ("k" + kind));
    EXPECT_EQ(tools_of_line(line), "") << kind;
    scratch.write("a.h", "#define UNUSED 2\n");
    EXPECT_EQ(tools_of_line(line), "cc1plus 1") << kind;
    EXPECT_TRUE(read_file(scratch / ("k" + kind)) == first);
  }
}

TEST_F(CacheWork, AnUnchangedBuildChecksItsGatesWithNoCompiler) {
  const Project project(scratch);
  project.small_kernel();
  const auto kernel_with_gate_at = [&](const std::string& arch) {
    project.write("gate.h", "#define EDGE " + arch + "\n");
    project.write(
        "k.cu",
        "#include \"gate.h\"\n__global__ void k(int* p) {\n#if __CUDA_ARCH__ >= EDGE\n*p = 1;\n#endif\n}\n");
  };
  kernel_with_gate_at("900");
  project.matrix("cuda: host, archs: [75-virtual], gpus: [T4, A100]");
  project.must_build();
  EXPECT_EQ(tools_of(project.build_arguments()), "");
  kernel_with_gate_at("800");
  EXPECT_THAT(project.build().rules(), Contains("gate-crossed"));
  EXPECT_THAT(project.build().rules(), Contains("gate-crossed"));
}

TEST_F(CacheWork, AGpuThatRunsItsOwnCodeNeedsNoGateCheck) {
  const Project project(scratch);
  project.small_kernel();
  project.matrix("cuda: host, archs: [80-real], gpus: [A100]");
  EXPECT_EQ(tools_of(project.build_arguments()), "cc1plus 3, cicc 1, cudafe++ 1, ptxas 1");
}

}  // namespace cuship::test
