#include <fmt/format.h>

#include <cmath>

#include "base/columns.hpp"
#include "base/redaction.hpp"
#include "size/report.hpp"

namespace cuship::size {
namespace {

constexpr std::size_t short_table = 6;

std::string percent_of(std::uint64_t bytes, std::uint64_t all) {
  const double share =
      100.0 * static_cast<double>(bytes) / static_cast<double>(std::max<std::uint64_t>(all, 1));
  return share < 1 ? "<1%" : fmt::format("{:.0f}%", share);
}

/// The name comes last, since it may be long. `detail` adds to it.
Table ranked_table(const std::string& heading, const Shares& shares, std::uint64_t all, std::size_t most,
                   const std::function<std::string(const std::string&)>& detail = {}) {
  const Ranking ranking = largest_first(shares);
  Table table = {{"Size", "Share", heading}};
  std::uint64_t rest = sum_of(shares);
  for (const auto& [name, bytes] : ranking) {
    if (table.size() > most && ranking.size() - 1 > most) {
      table.push_back(
          {format_size(rest), percent_of(rest, all), fmt::format("{} more", ranking.size() - most)});
      break;
    }
    table.push_back({format_size(bytes), percent_of(bytes, all), name + (detail ? detail(name) : "")});
    rest -= bytes;
  }
  return table;
}

std::string amount_text(const std::optional<double>& bytes) {
  return bytes ? format_size(static_cast<std::uint64_t>(*bytes)) : "none";
}

std::string growth_text(const AmountChange& change) {
  return (change.growth() < 0 ? "-" : "+") + amount_text(std::abs(change.growth()));
}

std::string tables_text(const std::vector<Table>& tables) {
  std::string text;
  for (const Table& table : tables) text += "\n" + columns(table, "  ");
  return text;
}

}  // namespace

std::string headline(const Survey& survey) {
  const std::string unpacked = format_size(sum_of(survey.kinds));
  return first_few(survey.paths, 3) + ": " +
         (survey.archive_bytes == 0
              ? unpacked
              : format_size(survey.archive_bytes) + " to download, " + unpacked + " unpacked");
}

std::string headline(const Growth& growth) {
  return "Since " + first_few(growth.paths, 3) + ": " +
         (growth.download
              ? growth_text(*growth.download) + " to download, " + growth_text(growth.total) + " unpacked"
              : growth_text(growth.total));
}

std::vector<Table> tables_of(const Survey& survey, std::size_t most) {
  const std::uint64_t all = sum_of(survey.kinds);
  Shares files;
  for (const FileSize& file : survey.files) files[survey.name_of(file)] += file.bytes;
  if (files.size() < 2) files.clear();
  Table images = {{"Size", "Share", "Architecture", "Images", "Uncompressed"}};
  for (const auto& [key, image] : survey.images) {
    images.push_back({format_size(image.bytes), percent_of(image.bytes, all), image.name,
                      std::to_string(image.count), format_size(image.unpacked_bytes)});
  }
  std::vector<Table> tables = {
      ranked_table("Kind", survey.kinds, all, SIZE_MAX), ranked_table("File", files, all, most), images,
      ranked_table("Source file", sizes_of(survey.sources), all, most),
      ranked_table("Kernel", sizes_of(survey.kernels), all, most, [&](const std::string& name) {
        const std::size_t instances = survey.kernels.at(name).instances;
        return instances > 1 ? fmt::format(" ({} instances)", instances) : "";
      })};
  std::erase_if(tables, [](const Table& table) { return table.size() < 2; });
  return tables;
}

std::vector<Table> tables_of(const Growth& growth, std::size_t most) {
  std::vector<Table> tables;
  for (const Changes& changes : growth.tables) {
    if (changes.rows.empty()) continue;
    std::vector<AmountChange> rows = changes.rows;
    std::ranges::stable_sort(rows, std::greater(),
                             [](const AmountChange& row) { return std::abs(row.growth()); });
    rows.resize(std::min(rows.size(), most));
    std::ranges::stable_sort(rows, std::greater(), &AmountChange::growth);
    Table& table = tables.emplace_back(Table{{"Change", "Before", "After", changes.heading}});
    for (const AmountChange& row : rows)
      table.push_back({growth_text(row), amount_text(row.before), amount_text(row.after), row.name});
    if (rows.size() < changes.rows.size())
      table.push_back({"", "", "", fmt::format("{} more", changes.rows.size() - rows.size())});
  }
  return tables;
}

std::string to_plain_text(const Report& report, bool verbose) {
  const std::size_t most = verbose ? SIZE_MAX : short_table;
  std::string text = printable(redacted(headline(report.survey))) + "\n";
  if (!report.growth || verbose) text += tables_text(tables_of(report.survey, most));
  if (report.growth)
    text += "\n" + printable(redacted(headline(*report.growth))) + "\n" +
            tables_text(tables_of(*report.growth, most));
  Table rows;
  for (const Saving& saving : report.savings) {
    rows.insert(rows.end(),
                {{format_size(saving.bytes), saving.finding.message + " [" + saving.finding.rule + "]"},
                 {"", "  fix: " + saving.finding.fix},
                 {"", "  risk: " + saving.risk}});
  }
  return text + (rows.empty() ? "" : "\nWhat could be saved\n" + columns(rows, "  "));
}

}  // namespace cuship::size
