// Two compiles that plain nvcc keeps apart stay apart, so that the linker merges none of their code.

#include <fmt/format.h>

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

/// The file registers itself, so it has no ordinary external symbol.
constexpr const char* self_registering = R"(#include "value.h"
struct Base { virtual int id() = 0; };
void add(Base*);
namespace { struct Op : Base { Op() { add(this); } int id() override { return VALUE; } }; }
static Op op;
static __global__ void k() {}
static void (*volatile keep)() = k;
)";

constexpr const char* prints_ids = R"(#include <cstdio>
struct Base { virtual int id() = 0; };
void add(Base* op) { printf("%d", op->id()); }
int main() {}
)";

struct TwoCompiles {
  const char* name;
  const char* toolkit;
  /// Shell commands that make 1.o and 2.o, in whose code VALUE is 1 and 2. They run nvcc as $NVCC.
  const char* script;

  friend std::ostream& operator<<(std::ostream& stream, const TwoCompiles& row) { return stream << row.name; }
};

const std::vector<TwoCompiles> pairs_of_compiles = {
    {"OneNameInTwoFolders", "13",
     "for n in 1 2; do mkdir $n; cp ops.cu $n; (cd $n; echo \"#define VALUE $n\" >value.h; $NVCC -c ops.cu); "
     "cp $n/ops.o $n.o; done"},
    {"OneSourceFromTwoFolders", "12.4",
     "touch value.h; for n in 1 2; do mkdir cp3$n; (cd cp3$n; $NVCC -DVALUE=$n -c ../ops.cu); "
     "cp cp3$n/ops.o $n.o; done"},
    {"OneObjectThatIsMovedAway", "13",
     "touch value.h; for n in 1 2; do $NVCC -DVALUE=$n -c ops.cu; mv ops.o $n.o; done"},
};

class ModuleNames : public ::testing::TestWithParam<TwoCompiles> {
 protected:
  ModuleNames() {
    project.write("ops.cu", self_registering);
    project.write("main.cpp", prints_ids);
  }

  static std::string script(const std::string& launcher) {
    const std::string nvcc = nvcc_of(GetParam().toolkit) + " -O2 -arch=compute_80";
    return fmt::format("set -e; NVCC=\"{} {}\"; {}; {} main.cpp 1.o 2.o -o app", launcher, nvcc,
                       GetParam().script, nvcc);
  }

  const Scratch scratch{};
  const Project project{scratch};
};

}  // namespace

TEST_P(ModuleNames, DifferInABuild) {
  project.write("build.sh", script("") + "; ./app >printed");
  project.matrix("cuda: host, archs: [80-virtual], command: [sh, build.sh], stage: [printed, 1.o]");
  const fs::path toolkit = std::string(GetParam().toolkit) == "12.4" ? cuda_12_4() : cuda_root();
  EXPECT_EQ(project.must_build({}, {{"CUDAToolkit_ROOT", to_text(toolkit)}}).staged("printed"), "12");
}

TEST_P(ModuleNames, DifferWhenEachCompileHasItsOwnExec) {
  Command command = scratch.cuship_command({});
  command.argv = {"sh", "-c", script(to_text(program()) + " exec --") + "; ./app"};
  command.folder = project.path();
  const ProcessResult result = run(command);
  EXPECT_EQ(result.output, "12") << result.errors;
}

INSTANTIATE_TEST_SUITE_P(Compiles, ModuleNames, ::testing::ValuesIn(pairs_of_compiles));

TEST(ModuleNamesInOneExec, DifferForTheSameCommandOnAHeaderThatIsWrittenAgain) {
  const Scratch scratch;
  scratch.write("ops.cu", self_registering);
  scratch.write("main.cpp", prints_ids);
  const std::string line =
      "for n in 1 2; do echo \"#define VALUE $n\" >value.h; nvcc -O2 -c ops.cu; mv ops.o $n.o; done; "
      "nvcc main.cpp 1.o 2.o -o app && ./app";
  EXPECT_EQ(must_exec(scratch, line).output, "12");
  const Executed again = must_exec(scratch, line);
  EXPECT_EQ(again.output, "12");
  EXPECT_EQ(again.count("cuda_cache", "misses"), 0);
}

}  // namespace cuship::test
