#include <cmath>

#include "base/redaction.hpp"
#include "size/report.hpp"

namespace cuship::size {
namespace {

Json kinds_json(const Shares& kinds) {
  return {{"bytes", sum_of(kinds)},
          {"device_bytes", share_of(kinds, device_code)},
          {"host_bytes", share_of(kinds, host_code)},
          {"symbol_bytes", share_of(kinds, symbols)},
          {"bundled_bytes", share_of(kinds, bundled_libraries)},
          {"padding_bytes", share_of(kinds, padding)},
          {"other_bytes", share_of(kinds, other_files)}};
}

Json file_size_json(const FileSize& file) {
  Json row = {{"path", file.path}};
  row.update(kinds_json(file.kinds));
  row["images"] = file.images;
  return row;
}

Json shares_json(const Shares& shares) {
  return json_list(largest_first(shares), [](const auto& share) {
    return Json{{"name", share.first}, {"stored_bytes", share.second}};
  });
}

Json kernels_json(const Kernels& kernels) {
  Json rows = shares_json(sizes_of(kernels));
  for (Json& row : rows) {
    const KernelSize& kernel = kernels.at(row["name"]);
    row["instances"] = kernel.instances;
    row["largest"] = demangled(kernel.largest);
  }
  return rows;
}

Json twin_json(const Twin& twin) {
  return {{"image", twin.image->name},
          {"same_as", twin.same_as},
          {"share", std::floor(twin.share * 10000) / 10000},
          {"stored_bytes", twin.image->bytes},
          {"can_drop", twin.obstacle.empty()},
          {"obstacle", twin.obstacle.empty() ? Json() : Json(twin.obstacle)},
          {"differing", kernels_json(twin.likeness().differing)}};
}

Json saving_json(const Saving& saving) {
  Json row = findings_json({saving.finding}).at(0);
  row.update(
      {{"saves_bytes", saving.bytes}, {"risk", redacted(saving.risk)}, {"advised", saving.is_advised}});
  return row;
}

Json growth_row_json(const AmountChange& change) {
  const auto whole = [](const std::optional<double>& bytes) {
    return bytes ? Json(std::llround(*bytes)) : Json();
  };
  Json row = change.name.empty() ? Json::object() : Json{{"name", change.name}};
  row.update(
      {{"before", whole(change.before)}, {"after", whole(change.after)}, {"growth", whole(change.growth())}});
  return row;
}

Json growth_json(const Growth& growth) {
  Json json = {{"paths", growth.paths},
               {"bytes", growth_row_json(growth.total)},
               {"archive_bytes", growth.download ? growth_row_json(*growth.download) : Json()}};
  for (const Changes& changes : growth.tables) json[changes.key] = json_list(changes.rows, growth_row_json);
  return json;
}

}  // namespace

Json report_json(const Report& report) {
  const Survey& survey = report.survey;
  Json images = Json::array();
  Json unused = Json::array();
  for (const auto& [key, image] : survey.images) {
    images.push_back({{"image", image.name},
                      {"count", image.count},
                      {"stored_bytes", image.bytes},
                      {"unpacked_bytes", image.unpacked_bytes}});
    if (image.unused_count > 0)
      unused.push_back(
          {{"image", image.name}, {"count", image.unused_count}, {"stored_bytes", image.unused_bytes}});
  }
  Json repeats = shares_json(sizes_of(survey.repeats));
  for (Json& row : repeats) row["copies"] = survey.repeats.at(row["name"]).copies;

  Json json = {{"schema", 1},
               {"paths", survey.paths},
               {"archive_bytes", survey.archive_bytes > 0 ? Json(survey.archive_bytes) : Json()}};
  json.update(kinds_json(survey.kinds));
  json["files"] = json_list(survey.files, file_size_json);
  json["images"] = std::move(images);
  json["sources"] = shares_json(sizes_of(survey.sources));
  json["kernels"] = kernels_json(survey.kernels);
  json["twins"] = json_list(report.twins, twin_json);
  json["repeats"] = std::move(repeats);
  json["unused"] = std::move(unused);
  json["findings"] = json_list(report.savings, saving_json);
  if (report.growth) json["against"] = growth_json(*report.growth);
  return json;
}

}  // namespace cuship::size
