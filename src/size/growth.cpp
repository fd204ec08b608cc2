#include "size/report.hpp"

namespace cuship::size {
namespace {

Amounts amounts_of(const Shares& shares) {
  Amounts amounts;
  for (const auto& [name, bytes] : largest_first(shares))
    amounts.emplace_back(name, static_cast<double>(bytes));
  return amounts;
}

Amounts file_amounts(const Survey& survey) {
  Amounts amounts;
  for (const FileSize& file : survey.files)
    amounts.emplace_back(file.inner_path, static_cast<double>(file.bytes));
  return amounts;
}

std::vector<AmountChange> changes_between(const Amounts& before, const Amounts& after) {
  std::vector<AmountChange> changes = pair_amounts(before, after);
  std::erase_if(changes, [](const AmountChange& change) { return change.before == change.after; });
  std::ranges::stable_sort(changes, std::greater(), &AmountChange::growth);
  return changes;
}

}  // namespace

Growth growth_since(const Survey& before, const Survey& after) {
  const auto change = [](std::uint64_t was, std::uint64_t is) {
    return AmountChange{"", static_cast<double>(was), static_cast<double>(is)};
  };
  const auto changes = [](const Shares& was, const Shares& is) {
    return changes_between(amounts_of(was), amounts_of(is));
  };
  Amounts old_files = file_amounts(before);
  Amounts new_files = file_amounts(after);
  if (before.is_lone_file && after.is_lone_file) old_files.at(0).first = new_files.at(0).first;
  align_file_names(old_files, new_files);
  Growth growth{before.paths, change(sum_of(before.kinds), sum_of(after.kinds))};
  if (before.archive_bytes > 0 && after.archive_bytes > 0)
    growth.download = change(before.archive_bytes, after.archive_bytes);
  growth.tables = {{"kinds", "Kind", changes(before.kinds, after.kinds)},
                   {"files", "File", changes_between(old_files, new_files)},
                   {"images", "Architecture", changes(sizes_of(before.images), sizes_of(after.images))},
                   {"sources", "Source file", changes(sizes_of(before.sources), sizes_of(after.sources))},
                   {"kernels", "Kernel", changes(sizes_of(before.kernels), sizes_of(after.kernels))}};
  return growth;
}

}  // namespace cuship::size
