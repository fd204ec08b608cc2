#pragma once

// What `cuship size` prints. Text from the files is escaped for each format.

#include <optional>

#include "base/amounts.hpp"
#include "base/json.hpp"
#include "size/savings.hpp"

namespace cuship::size {

/// The rows of one table that differ between two surveys, with the largest growth first.
struct Changes {
  std::string key;      ///< "images"
  std::string heading;  ///< "Architecture"
  std::vector<AmountChange> rows;
};

struct Growth {
  Strings paths;  ///< Of the earlier release.
  AmountChange total;
  std::optional<AmountChange> download;  ///< If both are archives.
  std::vector<Changes> tables;
};

Growth growth_since(const Survey& before, const Survey& after);

struct Report {
  const Survey& survey;
  std::vector<Twin> twins;
  std::vector<Saving> savings;
  std::optional<Growth> growth;
};

/// Rows of cells, of which the first row is the heading.
using Table = std::vector<Strings>;

/// "108.9 MB unpacked, 89.4 MB to download"
std::string headline(const Survey& survey);
std::string headline(const Growth& growth);
/// What fills the files, by kind, file, architecture, source and kernel, with at most `most` rows for the
/// last three.
std::vector<Table> tables_of(const Survey& survey, std::size_t most);
std::vector<Table> tables_of(const Growth& growth, std::size_t most);

/// With `verbose`, the tables have every row.
std::string to_plain_text(const Report& report, bool verbose);
/// docs/size.md describes it.
Json report_json(const Report& report);
/// One self-contained page with treemaps. It has no script.
std::string to_html(const Report& report);

}  // namespace cuship::size
