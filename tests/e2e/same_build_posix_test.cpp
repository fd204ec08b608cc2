// A build under `cuship exec`, cold or warm, gives the status, the output, the files and the program that it
// gives without it. CUSHIP_TEST_SEED chooses other builds, and CUSHIP_TEST_MINUTES goes on for that long.

#include <regex>

#include "base/sha256.hpp"
#include "base/stopwatch.hpp"
#include "e2e/in_place.hpp"
#include "e2e/random_builds.hpp"

namespace cuship::test {
namespace {

using Traces = std::map<std::string, std::string>;

class SameBuild : public ::testing::Test {
 protected:
  /// nvcc names its temporary files after its process, and Clang at random.
  static std::string without_temporary_names(const std::string& text) {
    static const std::regex name("tmpxft_[0-9a-f_-]+|-[0-9a-f]{6}(?=\\.)");
    return std::regex_replace(text, name, "temporary");
  }

  std::string contents_of(const fs::path& file, bool by_nvcc) const {
    const std::string bytes = read_file(file);
    if (!contains(bytes, std::string(1, '\0'))) return sha256(without_temporary_names(bytes));
    // What nvcc makes has the name of a temporary file among its debug symbols.
    const fs::path stripped = scratch / "stripped";
    const bool is_stripped =
        by_nvcc && bytes.starts_with("\177ELF") &&
        run({.argv = {"objcopy", "-g", "-R", ".note.gnu.build-id", to_text(file), to_text(stripped)}}).ok();
    return is_stripped ? sha256_file(stripped) : sha256(bytes);
  }

  Traces traces_of(const RandomBuild& build, bool with_cuship) {
    scratch.make_empty("p");
    bool by_nvcc = contains(build.line, "nvcc");
    for (const auto& [name, text] : build.files) {
      fs::permissions(scratch.write("p/" + name, text), fs::perms::owner_exec, fs::perm_options::add);
      by_nvcc = by_nvcc || contains(text, "nvcc");
    }
    const std::string line = "{ " + build.line + "; } >../output 2>../errors";
    Traces traces;
    if (with_cuship) {
      const Executed executed = exec(scratch, line, {}, {}, "p");
      hits += executed.count("cuda_cache", "hits") + executed.count("cpp_cache", "hits");
      traces["exit status"] = std::to_string(executed.status);
    } else {
      traces["exit status"] =
          std::to_string(run({.argv = {"sh", "-c", line}, .folder = scratch / "p"}).exit_code);
    }
    for (const char* stream : {"output", "errors"})
      traces[stream] = without_temporary_names(read_file(scratch / stream));
    for (const auto& entry : fs::recursive_directory_iterator(scratch / "p")) {
      const std::string name =
          "./" + without_temporary_names(to_text(entry.path().lexically_relative(scratch / "p")));
      traces[name + ", its mode"] = fmt::format("{:o}", static_cast<int>(entry.status().permissions()));
      if (entry.is_regular_file()) traces[name] = contents_of(entry.path(), by_nvcc);
    }
    if (traces.contains("./app"))
      traces["the program's output"] = scratch.must_run({"sh", "-c", "cd p; ./app"});
    return traces;
  }

  /// What differs from the plain build. Contents that differ between two plain builds too, as those with a
  /// date do, are left out.
  Strings differences(const RandomBuild& build, const Traces& plain, Traces ours) {
    Strings found;
    std::optional<Traces> again;
    for (const auto& [name, value] : plain) {
      const auto other = ours.extract(name);
      if (other && other.mapped() == value) continue;
      if (!again) again = traces_of(build, false);
      if (!other || !name.starts_with("./") || (*again)[name] == value)
        found.push_back(
            fmt::format("{}: {}\nwith cuship: {}", name, value, other ? other.mapped() : "missing"));
    }
    for (const auto& [name, value] : ours) found.push_back("only with cuship: " + name);
    return found;
  }

  void expect_same(const RandomBuild& build) {
    const Traces plain = traces_of(build, false);
    ++(plain.contains("./app") ? programs : failures);
    std::string shown = build.line;
    for (const auto& [name, text] : build.files) {
      if (name == "Makefile" || name.ends_with("er")) shown += fmt::format("\n{}: {}", name, text);
    }
    for (const char* cache : {"cold", "warm"})
      EXPECT_THAT(differences(build, plain, traces_of(build, true)), IsEmpty()) << cache << ": " << shown;
  }

  const Scratch scratch{};
  int hits = 0;
  int programs = 0;
  int failures = 0;
};

}  // namespace

TEST_F(SameBuild, ForRandomCommandsAndMakefiles) {
  const std::int64_t seed = number_in("CUSHIP_TEST_SEED", 1);
  const double seconds = 60.0 * static_cast<double>(number_in("CUSHIP_TEST_MINUTES", 0));
  RandomBuilds builds(seed);
  for (const Stopwatch clock; programs + failures < 24 || clock.seconds() < seconds;)
    expect_same(builds.next());
  fmt::print("seed {}: {} builds made a program and {} made none; {} compiles were hits\n", seed, programs,
             failures, hits);
  EXPECT_GT(programs, failures / 2);
  EXPECT_GT(failures, 0);
  EXPECT_GT(hits, programs / 2);
}

TEST_F(SameBuild, ForAResponseFileThatEachCompilerSplitsByItsOwnRules) {
  expect_same({{{"main.c", "#include <stdio.h>\nint main(void) { puts(TEXT); }\n"},
                {"sep.cpp", "int sep() { return SEP; }\n"},
                {"gcc.rsp", R"('-DTEXT="C:\\\\tools\\\\bin"')"},
                {"nvcc.rsp", "-DSEP='0'\n"},
                {"host.rsp", "-O2 -fPIC\n"}},
               "gcc @gcc.rsp -c main.c && nvcc --options-file nvcc.rsp -c sep.cpp && "
               "nvcc -Xcompiler @host.rsp -DSEP=1 -MD -c sep.cpp -o other.o && gcc main.o -o app"});
  EXPECT_EQ(programs, 1);
}

TEST_F(SameBuild, AfterAWrapperBehindNvccAddsOtherFlags) {
  for (const std::string flags : {"-fsanitize=signed-integer-overflow", "", "-O2"}) {
    expect_same({{{"mpicxx", "#!/bin/sh\nexec g++ $OMPI_CXXFLAGS \"$@\"\n"},
                  {"k.cu", "__global__ void k() {}\nint next(int n) { return n + 1; }\n"}},
                 "OMPI_CXXFLAGS=" + flags + " nvcc -arch=compute_80 -ccbin ./mpicxx -c k.cu"});
  }
  EXPECT_EQ(hits, 3);
}

TEST_F(SameBuild, AfterAPrebuiltModuleChanges) {
  for (const std::string value : {"111111", "222222"}) {
    expect_same(
        {{{"m.cppm", "export module m;\nexport constexpr int value = " + value + ";\n"},
          {"main.cpp",
           "import m;\nextern \"C\" int printf(const char*, ...);\nint main() { printf(\"%d\", value); }\n"}},
         "clang++ -std=c++20 --precompile m.cppm -o m.pcm && clang++ -std=c++20 -c m.pcm -o m.o && "
         "clang++ -std=c++20 -fprebuilt-module-path=. -c main.cpp && clang++ main.o m.o -o app"});
  }
  EXPECT_EQ(programs, 2);
}

TEST_F(SameBuild, ForTheFilesThatNvccsHostCompilerWrites) {
  for (const std::string flags : {"-coverage,-MMD", "-MMD", "-fstack-usage"}) {
    expect_same({{{"k.cu", "__global__ void k(int* o) { *o = 1; }\n"}},
                 "nvcc -arch=compute_80 -Xcompiler " + flags + " -c k.cu -o k.o"});
    EXPECT_GT(std::distance(fs::directory_iterator(scratch / "p"), {}), 2) << flags;
  }
}

TEST_F(SameBuild, ForTheToolkitsPathInDebugInformation) {
  expect_same({{{"k.cu", "__global__ void k() {}\n"}},
               "nvcc -g -arch=compute_80 -c k.cu && readelf --debug-dump=line k.o | grep -o '/.*/include$' | "
               "sort -u"});
  EXPECT_THAT(read_file(scratch / "output"), HasSubstr("/include"));
}

}  // namespace cuship::test
