#pragma once

// Small builds that are put together at random: the compilers, their options, how those are passed, and what
// runs them.

#include <fmt/format.h>

#include <map>
#include <random>

#include "base/quoting.hpp"
#include "support/support.hpp"

namespace cuship::test {

struct RandomBuild {
  std::map<std::string, std::string> files;
  std::string line;  ///< A line of sh, which leaves the program `app` unless it fails.
};

class RandomBuilds {
 public:
  explicit RandomBuilds(std::int64_t seed) : random_(static_cast<std::mt19937::result_type>(seed)) {}

  RandomBuild next() {
    build_ = {};
    build_.files["bin/wrapper"] = "#!/bin/sh\nexec g++ $WRAPPED \"$@\"\n";
    build_.files["in clude/value.h"] = "#define VALUE " + one_of({"1", "2"}) + "\n";
    build_.files["main.cpp"] = std::string(head) + "int other();\nint main() { SHOW; return other(); }\n";
    const bool is_cuda = one_in(3);
    const std::string source = is_cuda ? "src/other.cu" : "src/other.cpp";
    build_.files[source] =
        std::string(head) + (is_cuda ? "__global__ void k(int* o) { *o = VALUE; }\n" : "") +
        "int other() { SHOW; " + one_of({"", "", "", "int unused;", "int unused;", "missing();"}) +
        " return 0; }\n";
    const std::string object = one_of({"other.o", "out/other.o", "out/other.cu.obj"});
    const std::string first =
        compile(one_of({"g++", "clang++", "bin/wrapper", cuda_clang()}), "main.cpp", "main.o");
    const std::string second = compile(is_cuda ? "nvcc" : one_of({"g++", "clang++", "nvcc"}), source, object);
    const std::string link =
        fmt::format("cp {} linked.o && {} main.o linked.o -lgcov -o app", object, is_cuda ? "nvcc" : "g++");
    build_.line = "export WRAPPED=" + one_of({"", "-O1", "-fno-inline", "-DWRAPPED"}) + "; mkdir out; ";
    if (one_in(2)) {
      build_.line += join({first, second, link}, one_of({" && ", "; "}));
    } else {
      const auto recipe = [](const std::string& line) { return replace_all(line, "$", "$$"); };
      build_.files["Makefile"] = fmt::format(
          "all: app\napp: main.o {0}\n\t{1}\nmain.o: main.cpp\n\t{2}\n{0}: {3}\n\t{4}\nclean:\n\trm -f app "
          "*.o\n",
          object, link, recipe(first), source, recipe(second));
      build_.line +=
          one_of({"make", "make -k", "make; make clean all", "make -n", "make; touch main.cpp; make"});
    }
    return build_;
  }

 private:
  static constexpr const char* head = R"(#include "value.h"
extern "C" int printf(const char*, ...);
#define QUOTED(...) #__VA_ARGS__
#define SPELLED(...) QUOTED(__VA_ARGS__)
#define SHOW printf("%s %d %s %s\n", __FILE__, VALUE, SPELLED(TEXT), SPELLED(WRAPPED))
)";

  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string one_of(const Strings& choices) { return choices[random_() % choices.size()]; }

  /// A macro as people write it, which each compiler and the shell unquote in their own ways.
  std::string macro() {
    return one_of({"-DTEXT=plain", "-DTEXT='0'", R"(-DTEXT=\"a\")", R"("-DTEXT=a b")",
                   R"('-DTEXT="C:\\\\bin"')", R"(-DTEXT="a,b")", R"(-DTEXT=a\ b)", R"("-DTEXT=\"it's\"")",
                   "-D TEXT", R"(-DTEXT='$HOME')"});
  }

  std::string options(bool is_nvcc, bool is_gcc, const std::string& object) {
    const std::string host = is_nvcc ? "-Xcompiler " : "";
    std::string words = one_of({"", "-O2", "-g", "-O1 -g", "-std=c++17"});
    words += " " + one_of({"", "-MD", "-MMD -MP", "-MD -MT target -MF " + object + ".dep", host + "-MMD",
                           is_nvcc ? "" : "-Wp,-MD,listed.d"});
    words += " " + one_of({"", host + "-Wall", host + "-fPIC"});
    if (one_in(2)) return words;
    if (is_gcc || is_nvcc)
      words += " " + host +
               one_of({"--coverage", "-coverage", "-ftest-coverage", "-fstack-usage", "-fdump-tree-original",
                       "-pipe"});
    else
      words += " " + one_of({"-fstack-usage", "-ftime-trace", "-gsplit-dwarf", "-save-temps",
                             "--serialize-diagnostics " + object + ".dia", "-MJ entry.json"});
    if (is_nvcc)
      words +=
          " " + one_of({"", "", "-ccbin bin/wrapper", "--keep", "--use_fast_math", "-Xptxas -warn-spills"});
    return words;
  }

  std::string compile(const std::string& compiler, const std::string& source, const std::string& object) {
    const bool is_nvcc = compiler == "nvcc";
    std::string words = options(is_nvcc, !contains(compiler, "clang"), object);
    words += " " + macro();
    for (const char* name : {".inner", ".outer"}) {
      if (!one_in(3)) continue;
      build_.files[source + name] = words + one_of({"", "\n", "\r\n"});
      words = (is_nvcc ? one_of({"-optf ", "--options-file="}) : "@") + source + name;
    }
    if (source.ends_with(".cu")) words += one_of({" -arch=compute_80", " -arch=sm_80"});
    return fmt::format("{} {} '-Iin clude' -c {} -o {}", shell_line({compiler}), words, source, object);
  }

  std::mt19937 random_;
  RandomBuild build_;
};

}  // namespace cuship::test
