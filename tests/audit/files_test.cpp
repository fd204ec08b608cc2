#include "audit/render/render.hpp"
#include "audit/render/report_json.hpp"
#include "audit/requests.hpp"

namespace cuship::audit {
namespace {

using namespace test;

binary::Module module_built_for(const std::string& list, const std::string& name = "k.cu") {
  binary::Module module{name};
  for (const cuda::Target& target : cuda::targets_of(cuda::parse_arch_list(list))) {
    binary::Image& image = module.images.emplace_back();
    image.type = target.kind == cuda::ImageKind::ptx ? binary::ImageType::ptx : binary::ImageType::cubin;
    image.arch = target.arch;
    image.source_arch = target.source.number;
    image.stored_bytes = 1000;
    if (target.kind == cuda::ImageKind::ptx) image.ptx_isa = {{8, 4}};
  }
  return module;
}

Inventory inventory_of(const std::map<std::string, std::vector<binary::Module>>& files) {
  Inventory inventory;
  for (const auto& [name, modules] : files) {
    inventory.files.push_back({"dist/" + name, 0, name, 0,
                               binary::Binary{.modules = modules, .nvidia = name.starts_with("libcu")}});
  }
  return inventory;
}

TEST(AuditFiles, OneModuleCannotHideAGapInAnother) {
  const Inventory inventory =
      inventory_of({{"liba.so", {module_built_for("80")}},
                    {"libb.so", {module_built_for("80"), module_built_for("80-real", "old.cu")}}});
  const Report report = audit_files(inventory, list_request("", "", "A100,H100", {800}));
  ASSERT_THAT(errors_in(report), ElementsAre("gpu-uncovered 9.0"));
  EXPECT_THAT(report.findings[0].message, HasSubstr("1 module of libb.so (old.cu)"));
  EXPECT_EQ(outcome_on(report, 80), "native 800");
  EXPECT_EQ(outcome_on(report, 90), "none");
  EXPECT_EQ(verdict_for(report, 90).modules_without_code, 1U);
}

TEST(AuditFiles, ARowHasTheOldestCodeAndTheNewestDriver) {
  const Inventory inventory =
      inventory_of({{"a.so", {module_built_for("75>90"), module_built_for("90-virtual")}}});
  const Verdict verdict = verdict_for(audit_files(inventory, list_request("", "", "", {800})), 90);
  EXPECT_EQ(verdict.status, Status::jit);
  EXPECT_EQ(verdict.image.value().source.number, 75);
  EXPECT_TRUE(verdict.degraded);
  EXPECT_EQ(verdict.need.driver, 550);
}

TEST(AuditFiles, AModuleWithoutKernelsIsIgnored) {
  binary::Module stray = module_built_for("75-real");
  stray.has_kernels = false;
  const Report report = audit_files(inventory_of({{"a.so", {stray, module_built_for("80-real")}}}),
                                    list_request("", "80-real", "A100"));
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(outcome_on(report, 75), "none");
  EXPECT_EQ(report.files.at(0).ignored_modules, 1U);
}

TEST(AuditFiles, ADeviceLinkIsAsOldAsItsParts) {
  binary::Module linked = module_built_for("90-real");
  linked.parts = {1};
  binary::Module part = module_built_for("80-real");
  part.images[0].type = binary::ImageType::lto_ir;
  const Report report = audit_files(inventory_of({{"a.so", {linked, part}}}), {});
  EXPECT_EQ(outcome_on(report, 90), "native 800");
  EXPECT_EQ(outcome_on(report, 80), "none");
}

TEST(AuditFiles, ADeviceLinkKeepsItsPtxInItsParts) {
  binary::Module linked = module_built_for("80-real");
  linked.parts = {1, 2};
  const Request request = list_request("12.4", "80", "H100", {800});
  const binary::Module part = module_built_for("80");
  EXPECT_THAT(audit_files(inventory_of({{"a.so", {linked, part, part}}}), request).findings, IsEmpty());
  EXPECT_THAT(
      errors_in(audit_files(inventory_of({{"a.so", {linked, part, module_built_for("80-real")}}}), request)),
      ElementsAre("arch-missing dist/a.so", "gpu-uncovered 9.0"));
}

TEST(AuditFiles, AVendorLibraryNeedsOneModulePerGpuAndIsNotHeldToTheList) {
  const Inventory inventory =
      inventory_of({{"libcublasLt.so.12", {module_built_for("80-real"), module_built_for("90a-real")}},
                    {"libown.so", {module_built_for("75;80-virtual")}}});
  const Report report = audit_files(inventory, list_request("12.4", "75;80-virtual", "T4,A100,H100", {800}));
  EXPECT_THAT(errors_in(report), ElementsAre("gpu-uncovered 7.5"));
  EXPECT_EQ(outcome_on(report, 90), "jit 800");
  EXPECT_EQ(report.files.at(0).vendor, true);
  EXPECT_EQ(report.images.size(), 3U);
}

TEST(AuditFiles, StrayPiecesOfAVendorLibraryCoverNothing) {
  std::vector<binary::Module> modules(500, module_built_for("80-real"));
  modules.push_back(module_built_for("75-virtual"));
  modules.insert(modules.end(), 50, module_built_for("70-real"));
  for (std::size_t i = 501; i < modules.size(); ++i) modules[i].registered = false;
  const Report report =
      audit_files(inventory_of({{"libcusparse.so.12", modules}}), list_request("", "", "V100,A100,Orin"));
  EXPECT_THAT(errors_in(report), ElementsAre("gpu-uncovered 7.0", "gpu-uncovered 8.7"));
}

TEST(AuditFiles, AnyFileCanBeDeclaredToPickAtRunTime) {
  const Inventory inventory = inventory_of(
      {{"libtorch_cuda.so", {module_built_for("80-real;90-real"), module_built_for("90a-real")}}});
  Request request = list_request("", "", "A100");
  EXPECT_THAT(errors_in(audit_files(inventory, request)), ElementsAre("gpu-uncovered 8.0"));
  request.dispatching = {"libtorch_*"};
  EXPECT_THAT(audit_files(inventory, request).findings, IsEmpty());
}

TEST(AuditFiles, ABuildThatShipsOneOfFiveTargetsFails) {
  const Report report =
      audit_files(inventory_of({{"a.so", {module_built_for("75-real")}}}),
                  list_request("12.8", "75-real;80-real;86-real;89-real;89-virtual", "12.0"));
  ASSERT_THAT(errors_in(report), ElementsAre("arch-missing dist/a.so", "gpu-uncovered 12.0"));
  for (const char* image : {"sm_80", "sm_86", "sm_89", "compute_89"})
    EXPECT_THAT(report.findings[0].message, HasSubstr(image));
  EXPECT_THAT(report.findings[0].message, Not(HasSubstr("sm_75")));
}

TEST(AuditFiles, ARewrittenSuffixIsNamedWithWhatItLoses) {
  const Report report = audit_files(inventory_of({{"a.so", {module_built_for("120a-real")}}}),
                                    list_request("13.0", "120-real", "12.0,12.1"));
  ASSERT_THAT(errors_in(report), ElementsAre("arch-missing dist/a.so", "gpu-uncovered 12.1"));
  EXPECT_THAT(report.findings.front().message, HasSubstr("120-real was requested and 120a-real built"));
  EXPECT_THAT(report.findings.back().fix, ::testing::AllOf(HasSubstr("121a"), HasSubstr("120f")));
}

TEST(AuditFiles, ZstdInACuda12FileNeedsDriver550) {
  binary::Module module = module_built_for("70-real");
  module.images[0].toolkit = Version{{12, 8}};
  Request request = list_request("", "", "V100");
  request.driver = 535;
  EXPECT_EQ(verdict_for(audit_files(inventory_of({{"a.so", {module}}}), request), 70).need.driver, 525);
  module.images[0].codec = binary::Codec::zstd;
  EXPECT_THAT(errors_in(audit_files(inventory_of({{"a.so", {module}}}), request)),
              ElementsAre("compression-driver 7.0"));
}

TEST(AuditFiles, AModuleOfAnUnknownKindLeavesTheVerdictUnknown) {
  binary::Module module = module_built_for("90-real");
  module.images[0].type = binary::ImageType::unknown;
  const Inventory inventory = inventory_of({{"a.so", {module, module_built_for("90-real")}}});
  const Report report = audit_files(inventory, list_request("", "", "A100,H100"));
  EXPECT_EQ(verdict_for(report, 90).status, Status::unknown);
  EXPECT_THAT(rules_of(report.findings), Contains("image-unknown"));
  // The other module's gap is certain.
  EXPECT_THAT(errors_in(report), ElementsAre("image-unknown 8.0", "gpu-uncovered 8.0", "image-unknown 9.0"));
}

TEST(AuditFiles, NoDeviceCodeFailsOnlyAPromise) {
  EXPECT_FALSE(has_errors(audit_files({}, {}).findings));
  EXPECT_TRUE(has_errors(audit_files({}, list_request("", "", "T4")).findings));
  EXPECT_TRUE(has_errors(audit_files({}, list_request("13.0", "80")).findings));
  Request cpu_only;
  cpu_only.uses_cuda = false;
  EXPECT_THAT(audit_files({}, cpu_only).findings, IsEmpty());
}

TEST(AuditFiles, WhatCouldNotBeReadNeverPasses) {
  Inventory inventory = inventory_of({{"a.so", {module_built_for("90")}}});
  inventory.findings = {{"unreadable", "cut short"}};
  const Report report = audit_files(inventory, list_request("", "", "H100"));
  EXPECT_TRUE(has_errors(report.findings));
  for (const std::string& text :
       {to_plain_text(report), to_markdown(report), markdown_table(report), to_html({report})}) {
    EXPECT_THAT(text, HasSubstr("proves nothing"));
  }
}

TEST(Render, JsonHasTheFixedFields) {
  Request request = list_request("13.0", "", "V100,H100", {800});
  request.only_gpus = request.gpus;
  const Json json = report_json(audit_files(inventory_of({{"a.so", {module_built_for("75>90")}}}), request));
  EXPECT_EQ(json["gpus"][0]["status"], "none");
  EXPECT_TRUE(json["gpus"][0]["image"].is_null());
  const Json expected = {{"cc", "9.0"},      {"status", "native"}, {"image", "sm_90"},
                         {"cuda_arch", 750}, {"degraded", true},   {"min_driver", 580}};
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(json["gpus"][1][key], value) << key;
  EXPECT_EQ(json["files"][0]["images"][0]["bytes"], 1000);
}

TEST(Render, ForeignTextStaysText) {
  const std::string name = "<img src=x>|[a](b)\x1b[2J\n# h.so";
  Request request = list_request("", "", "T4");
  request.name = name;
  const Report report = audit_files(inventory_of({{name, {module_built_for("90")}}}), request);
  EXPECT_THAT(to_html({report}), ::testing::AllOf(HasSubstr("&lt;img src=x&gt;"), Not(HasSubstr("<img"))));
  EXPECT_THAT(to_markdown(report),
              ::testing::AllOf(HasSubstr("\\|\\[a\\]"), Not(HasSubstr("<img")), Not(HasSubstr("\n# h"))));
  EXPECT_THAT(to_plain_text(report), Not(HasSubstr("\x1b")));
}

TEST(Render, TheTableLeavesOutTegrasThatNobodyAskedFor) {
  EXPECT_THAT(to_plain_text(audit_list(list_request("13.0", "80"))), Not(HasSubstr("Orin")));
  EXPECT_THAT(to_plain_text(audit_list(list_request("13.0", "87"))), HasSubstr("Orin"));
  EXPECT_THAT(markdown_table(audit_list(list_request("13.0", "80", "Orin"))),
              HasSubstr("| 8.7 | Tegra | Jetson Orin | JIT | compute_80 | 580+ | yes |"));
}

}  // namespace
}  // namespace cuship::audit
