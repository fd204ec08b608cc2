// The cubins come from the real ptxas and fatbinary. Their PTX is written here, which saves the C++ front
// end.

#include "size/report.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

std::string ptx_kernel(const std::string& symbol, int stores, const std::string& bounds = "") {
  std::string text =
      ".visible .entry " + symbol + "(.param .u64 p) " + bounds + " {\n.reg .b64 a; ld.param.u64 a, [p];\n";
  for (int i = 0; i < stores; ++i)
    text += "st.volatile.global.u32 [a+" + std::to_string(4 * i) + "], " + std::to_string(i) + ";\n";
  return text + "ret;\n}\n";
}

const std::string large_kernel = ptx_kernel("_ZN2ns5scaleIfEEvPT_", 200);

class Savings : public ::testing::Test {
 protected:
  /// Adds a module to lib.so, with an image such as sm_86 or compute_86 for each text.
  void add_module(const std::vector<std::pair<std::string, std::string>>& images) {
    const std::string name = "m" + std::to_string(modules_++);
    Strings argv = {to_text(cuda_root() / "bin/fatbinary"), "-64", "--create=" + name};
    for (const auto& [image, text] : images) {
      const std::string arch = image.substr(image.find('_') + 1);
      scratch.write(image + ".ptx", ".version 8.8\n.target sm_" + arch + "\n.address_size 64\n" + text);
      const bool is_cubin = image.starts_with("sm_");
      if (is_cubin)
        scratch.must_run({to_text(cuda_root() / "bin/ptxas"), "-arch=" + image, image + ".ptx", "-o", image});
      argv.push_back("--image3=kind=" + std::string(is_cubin ? "elf" : "ptx") + ",sm=" + arch +
                     ",file=" + image + (is_cubin ? "" : ".ptx"));
    }
    scratch.must_run(argv);
    assembly_ += ".section .nv_fatbin,\"a\"\n.balign 8\n" + name + ": .incbin \"" + name +
                 "\"\n.section .nvFatBinSegment,\"aw\"\n.long 0x466243B1, 1\n.quad " + name + ", 0\n";
  }

  Json report(const std::vector<audit::Gate>& gates = {}) {
    scratch.write("lib.s", std::exchange(assembly_, ""));
    scratch.must_run({"gcc", "-shared", "-s", "-Wl,-z,noexecstack", "lib.s", "-o", "lib.so"});
    const size::Survey survey = size::survey_of({scratch / "lib.so"});
    size::Report result{survey, size::twins_in(survey, gates)};
    result.savings = size::savings_in(survey, result.twins);
    return size::report_json(result);
  }

  /// The fix of each finding of the rule.
  static Strings advice_in(const Json& json, const std::string& rule) {
    Strings fixes;
    for (const Json& finding : json["findings"]) {
      if (finding["rule"] == rule) fixes.push_back(finding["fix"]);
    }
    return fixes;
  }

  const Scratch scratch;

 private:
  int modules_ = 0;
  std::string assembly_;
};

TEST_F(Savings, ATwinThatIsTheSameInAllMayGoUnlessAGateIsKnown) {
  const auto add = [&] { add_module({{"sm_86", large_kernel}, {"sm_89", large_kernel}}); };
  add();
  const Json json = report();
  const Json& twin = json["twins"].at(0);
  EXPECT_EQ(twin["image"], "sm_89");
  EXPECT_EQ(twin["same_as"], "sm_86");
  EXPECT_EQ(twin["share"], 1.0);
  EXPECT_EQ(twin["stored_bytes"], json["images"].at(1)["stored_bytes"]);
  EXPECT_THAT(advice_in(json, "twin-arch"), ElementsAre("drop 89-real from the list"));
  add();
  EXPECT_THAT(advice_in(report({audit::threshold_gate(800)}), "twin-arch"),
              ElementsAre("drop 89-real from the list"));
  add();
  EXPECT_THAT(advice_in(report({audit::threshold_gate(890)}), "twin-arch"), ElementsAre("keep sm_89"));
}

TEST_F(Savings, AnyDifferenceKeepsATwin) {
  const std::pair<std::string, std::string> differences[] = {
      {ptx_kernel("gated", 1), ptx_kernel("gated", 2)},
      {ptx_kernel("gated", 1, ".maxntid 128"), ptx_kernel("gated", 1, ".maxntid 256")},
      {ptx_kernel("gated", 1), ""},
      {".visible .const .u32 c = 1;\n", ".visible .const .u32 c = 2;\n"},
      {".visible .global .u32 g = 1;\n", ".visible .global .u32 g = 2;\n"}};
  for (const auto& [earlier, later] : differences) {
    SCOPED_TRACE(earlier);
    add_module({{"sm_86", large_kernel + earlier}, {"sm_89", large_kernel + later}});
    const Json json = report();
    EXPECT_THAT(advice_in(json, "twin-arch"), ElementsAre("keep sm_89"));
    EXPECT_EQ(contains(json["twins"].at(0)["differing"].dump(), "\"gated\""), contains(earlier, "gated"));
  }
}

TEST_F(Savings, ATwinStaysIfItsGpusCannotRunTheOther) {
  add_module({{"sm_120a", large_kernel}, {"sm_121a", large_kernel}});
  EXPECT_EQ(report()["twins"].at(0)["obstacle"], "without it, 12.1 would not run sm_120a");
  add_module({{"sm_86", large_kernel}, {"sm_89", large_kernel}});
  add_module({{"sm_80", ptx_kernel("other", 1)}, {"sm_89", ptx_kernel("other", 1)}});
  EXPECT_THAT(advice_in(report(), "twin-arch"), ElementsAre("keep sm_89"));
}

TEST_F(Savings, AnImageThatNoGpuChoosesIsNamedAndThePtxForLaterGpusIsNot) {
  add_module({{"sm_80", large_kernel},
              {"compute_80", large_kernel},
              {"sm_90", large_kernel},
              {"sm_90a", large_kernel},
              {"compute_90", large_kernel}});
  const Json json = report();
  EXPECT_THAT(advice_in(json, "unused-image"),
              ::testing::UnorderedElementsAre("drop 80-virtual from the list", "drop 90-real from the list"));
  EXPECT_THAT(advice_in(json, "twin-arch"), ElementsAre("keep sm_90a"));

  add_module({{"sm_80", large_kernel}, {"compute_80", large_kernel}, {"compute_90", large_kernel}});
  add_module({{"compute_80", large_kernel}});
  EXPECT_THAT(advice_in(report(), "unused-image"), ElementsAre(HasSubstr("the others need it")));
}

TEST_F(Savings, KernelsAreGroupedByTemplateAndTheirCopiesCounted) {
  for (const int stores : {1, 2, 3})
    add_module({{"sm_80", large_kernel + ptx_kernel("_ZN2ns5scaleIdEEvPT_", 30 * stores)}});
  const Json json = report();
  const Json& kernel = json["kernels"].at(0);
  EXPECT_EQ(kernel["name"], "ns::scale");
  EXPECT_EQ(kernel["instances"], 6);
  EXPECT_EQ(kernel["largest"], "void ns::scale<float>(float*)");
  EXPECT_EQ(json["repeats"].at(0)["copies"], 3);
  EXPECT_GT(json["repeats"][0]["stored_bytes"], 2 * 200 * 16);
  EXPECT_LT(json["repeats"][0]["stored_bytes"], kernel["stored_bytes"].get<int>() * 2 / 3);
  for (const char* table : {"kernels", "sources"}) {
    std::uint64_t sum = 0;
    for (const Json& row : json[table]) sum += row["stored_bytes"].get<std::uint64_t>();
    EXPECT_EQ(sum, json["device_bytes"]) << table;
  }
  EXPECT_EQ(json["device_bytes"].get<std::uint64_t>() + json["host_bytes"].get<std::uint64_t>(),
            fs::file_size(scratch / "lib.so"));
}

}  // namespace
}  // namespace cuship::test
