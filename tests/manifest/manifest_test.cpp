#include "manifest/manifest.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

constexpr unsigned whole_manifest =
    manifest::Section::provenance | manifest::Section::variant | manifest::Section::coverage;

Json stored_manifest() {
  return Json::parse(read_file(source_root() / "tests/e2e/stored/1/p-1-v.manifest.json"));
}

Json read_and_written(const Json& json, unsigned parts = whole_manifest) {
  const Scratch scratch;
  return Json::parse(
      manifest::to_json_text(manifest::read_manifest(scratch.write("m.json", dump(json)), parts)));
}

/// The steps from `json` to what is written for it, but for those that only add a field.
Json lost_from(const Json& json) {
  Json steps = Json::array();
  for (const Json& step : Json::diff(json, read_and_written(json))) {
    if (step["op"] != "add") steps.push_back(step);
  }
  return steps;
}

}  // namespace

TEST(Manifest, Version1LosesNothingOnTheWayThroughTheStruct) {
  EXPECT_EQ(lost_from(stored_manifest()), Json::array());

  Json fuller = stored_manifest();
  fuller["source"].update({{"commit", std::string(40, 'a')}, {"dirty", true}, {"changed", {"k.cu"}}});
  fuller["coverage"]["gates"] =
      Json::parse(R"([{"at": ["800", "900a", "1000"], "condition": "#if X", "file": "k.cu", "line": 3}])");
  fuller["coverage"]["findings"] = Json::parse(
      R"([{"rule": "from-later", "severity": "note", "message": "m", "fix": "f", "subject": "s"}])");
  fuller["coverage"]["glibc"] = "2.28";
  fuller["archives"][0]["companion"] = true;
  fuller["archives"][0]["files"].push_back({{"name", "lib/a.so"}, {"link", "a.so.1"}});
  fuller["sbom"] = {{"name", "p.cdx.json"}, {"bytes", 2}, {"sha256", "ab"}};
  EXPECT_EQ(lost_from(fuller), Json::array());
}

TEST(Manifest, WhatALaterCushipAddsStopsOnlyThoseWhoNeedIt) {
  Json later = stored_manifest();
  later["variant"]["key-from-later"] = 1;
  later["coverage"]["gpus"][0]["status"] = "status-from-later";
  EXPECT_EQ(read_and_written(later, manifest::Section::provenance)["archives"], later["archives"]);
  EXPECT_THAT(error_from([&] { read_and_written(later, manifest::Section::variant); }).what(),
              HasSubstr("key-from-later"));
  EXPECT_THAT(error_from([&] { read_and_written(later, manifest::Section::coverage); }).what(),
              HasSubstr("status-from-later"));
}

}  // namespace cuship::test
