// After each of a series of random edits, a cached compile must give what the plain compilers give.
// CUSHIP_TEST_SEED chooses another series, and CUSHIP_TEST_MINUTES goes on for that long.

#include <fmt/format.h>

#include <random>

#include "base/sha256.hpp"
#include "base/stopwatch.hpp"
#include "e2e/in_place.hpp"
#include "e2e/random_edits.hpp"

namespace cuship::test {
namespace {

class Differential : public ::testing::TestWithParam<std::string> {
 protected:
  Differential() {
    for (const auto* places : {&random_edits::beside_kernels, &random_edits::anywhere}) {
      for (const auto& [name, choices] : *places) chosen[name] = choices.front();
    }
  }

  void edit(const std::vector<random_edits::Place>& places) {
    for (;;) {
      const auto& [name, choices] = places[random() % places.size()];
      const std::string& choice = choices[random() % choices.size()];
      if (std::exchange(chosen[name], choice) != choice) return;
    }
  }

  void write_project() const {
    for (auto [name, text] : random_edits::files) {
      for (const auto& [place, choice] : chosen) text = replace_all(text, "@" + place + "@", choice);
      scratch.write(name, text);
    }
  }

  std::string build_line() const { return "NVCC=" + nvcc_of(GetParam()) + " sh build.sh 2>&1"; }

  /// The files that it wrote, and its messages. Architectures compile side by side, so those have no order.
  std::string result_of(int status, const std::string& output) const {
    Strings lines = split(output, "\n");
    std::erase_if(lines, [](const std::string& line) { return contains(line, "Compile time = "); });
    std::ranges::sort(lines);
    for (const std::string name : {"k.o", "k.d", "host.o", "host.d"}) {
      if (status == 0) lines.push_back(name + " " + sha256_file(scratch / name));
    }
    return fmt::format("exit {}\n{}", status, join(lines, "\n"));
  }

  /// Plain nvcc writes other bytes each time if it records its sources' dates or its host compiler's seed, or
  /// finds no external symbol to name the module after.
  bool plain_nvcc_repeats_itself() { return chosen["lines"].empty() && chosen["linkage"] != "static"; }

  std::string reference() {
    if (!plain_nvcc_repeats_itself()) {
      const Executed uncached = exec(scratch, build_line(), {"--no-cache"});
      return result_of(uncached.status, uncached.output);
    }
    const ProcessResult plain = run({.argv = {"sh", "-c", build_line()}, .folder = scratch.path()});
    return result_of(plain.exit_code, plain.output);
  }

  const Scratch scratch{};
  const std::int64_t seed = number_in("CUSHIP_TEST_SEED", 1) + (GetParam() == "13" ? 0 : 1);
  std::mt19937 random{static_cast<std::mt19937::result_type>(seed)};
  std::map<std::string, std::string> chosen;
};

}  // namespace

TEST_P(Differential, CachedBytesEqualUncachedBytesAfterEveryEdit) {
  constexpr int fewest_edits = 12;
  const double seconds = 60.0 * static_cast<double>(number_in("CUSHIP_TEST_MINUTES", 0));
  write_project();
  ASSERT_EQ(exec(scratch, build_line(), {}, every_fingerprint).status, 0);
  std::vector earlier = {chosen};
  int edits = 0;
  int plain = 0;
  int hits = 0;
  int reusing = 0;
  int failing = 0;
  for (const Stopwatch clock; edits < fewest_edits || clock.seconds() < seconds; ++edits) {
    const auto before = chosen;
    if (edits % 20 == 19) {  // Otherwise a series can stay for hours where plain nvcc is no reference.
      for (const char* place : {"lines", "linkage"}) chosen[place] = earlier.front().at(place);
    } else if (edits % 4 == 3) {  // A return to a recent state meets its record among the others.
      chosen = earlier[earlier.size() - 1 - random() % std::min<std::size_t>(earlier.size(), 8)];
    } else {
      edit(edits % 4 == 0 ? random_edits::beside_kernels : random_edits::anywhere);
    }
    write_project();
    const Executed cached = exec(scratch, build_line(), {}, every_fingerprint);
    const std::string from_cache = result_of(cached.status, cached.output);
    ASSERT_EQ(from_cache, reference())
        << "seed " << seed << ", edit " << edits << "\n"
        << read_file(scratch / "k.cu") << read_file(scratch / "include/common.h")
        << read_file(scratch / "build.sh");
    if (plain_nvcc_repeats_itself()) ++plain;
    hits += cached.count("cuda_cache", "hits");
    if (cached.count("cuda_cache", "misses") > 0 && cached.count("device_cache", "reused") > 0) ++reusing;
    if (cached.status == 0) {
      earlier.push_back(chosen);
    } else {
      ++failing;
      chosen = before;
    }
  }
  fmt::print(
      "CUDA {}, seed {}: {} edits, {} of them against plain nvcc; {} hit, {} reused kernels in a new object, "
      "and {} did not compile\n",
      GetParam(), seed, edits, plain, hits, reusing, failing);
  EXPECT_GT(plain, 0);
  EXPECT_GT(hits, 0);
  EXPECT_GT(reusing, 0);
  EXPECT_LT(failing, edits / 3);
}

INSTANTIATE_TEST_SUITE_P(Toolkits, Differential, ::testing::Values("12.4", "13"));

}  // namespace cuship::test
