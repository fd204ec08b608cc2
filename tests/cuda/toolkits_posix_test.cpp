#include "cuda/toolkits.hpp"

#include <set>

#include "support/support.hpp"

namespace cuship::cuda {
namespace {

void expect_table_to_describe(const std::string& nvcc) {
  const test::Scratch scratch;
  const std::string banner = scratch.must_run({nvcc, "--version"});
  const ToolkitFacts* facts =
      find_toolkit_facts(Version::find_in(banner.substr(banner.find("release"))).value());
  ASSERT_NE(facts, nullptr) << banner;

  std::set<Arch> offered;
  for (const std::string& word : split(scratch.must_run({nvcc, "--help"}), "',. \n")) {
    if (const auto arch = word.starts_with("lto_") ? parse_arch(word.substr(4)) : std::nullopt)
      offered.insert(*arch);
  }
  EXPECT_EQ(offered, std::set<Arch>(facts->targets.begin(), facts->targets.end()));

  scratch.write("empty.cu", "");
  scratch.must_run({nvcc, "-ptx", "empty.cu"});
  EXPECT_THAT(read_file(scratch / "empty.ptx"),
              test::HasSubstr(".version " + to_string(facts->ptx_isa) + "\n.target sm_" +
                              to_string(facts->default_target)));
}

TEST(ToolkitTable, TheTableDescribesTheInstalledNvcc) { expect_table_to_describe("nvcc"); }
TEST(ToolkitTable, TheTableDescribesCuda12) {
  expect_table_to_describe(to_text(test::cuda_12_4() / "bin/nvcc"));
}

}  // namespace
}  // namespace cuship::cuda
