#include "base/amounts.hpp"

#include <algorithm>
#include <map>

#include "base/library_name.hpp"
#include "base/text.hpp"

namespace cuship {
namespace {

/// The files less the one folder that holds them all, or as they are if there is no such folder.
Amounts without_top_folder(Amounts files) {
  if (files.empty()) return files;
  const std::string top = files.front().first.substr(0, files.front().first.find('/') + 1);
  if (std::ranges::all_of(files, [&](const auto& file) { return file.first.starts_with(top); })) {
    for (auto& [name, bytes] : files) name.erase(0, top.size());
  }
  return files;
}

/// Less the version in a library's name, or in that of a wheel's dist-info or data folder.
std::string without_version(const std::string& name) {
  const std::string top = name.substr(0, name.find('/'));
  if (contains(top, "-") && (top.ends_with(".dist-info") || top.ends_with(".data")))
    return top.substr(0, top.find('-')) + name.substr(top.rfind('.'));
  return without_so_version(name);
}

std::map<std::string, Strings> by_unversioned_name(const Amounts& files) {
  std::map<std::string, Strings> groups;
  for (const auto& [name, bytes] : files) groups[without_version(name)].push_back(name);
  return groups;
}

std::ptrdiff_t names_in_common(const Amounts& before, const Amounts& after) {
  const auto old_names = by_unversioned_name(before);
  return std::ranges::count_if(
      after, [&](const auto& file) { return old_names.contains(without_version(file.first)); });
}

}  // namespace

std::vector<AmountChange> pair_amounts(const Amounts& before, const Amounts& after) {
  std::vector<AmountChange> changes;
  std::map<std::string, std::size_t> rows;
  for (const auto& [amounts, side] :
       {std::pair(&before, &AmountChange::before), std::pair(&after, &AmountChange::after)}) {
    for (const auto& [name, amount] : *amounts) {
      const auto [row, is_new] = rows.emplace(name, changes.size());
      if (is_new) changes.push_back({name});
      std::optional<double>& total = changes[row->second].*side;
      total = total.value_or(0) + amount;
    }
  }
  return changes;
}

void align_file_names(Amounts& before, Amounts& after) {
  const Amounts old_spellings[] = {before, without_top_folder(before)};
  const Amounts new_spellings[] = {after, without_top_folder(after)};
  for (const Amounts& old_files : old_spellings) {
    for (const Amounts& new_files : new_spellings) {
      if (names_in_common(old_files, new_files) <= names_in_common(before, after)) continue;
      before = old_files;
      after = new_files;
    }
  }
  auto old_groups = by_unversioned_name(before);
  auto new_groups = by_unversioned_name(after);
  for (auto& [name, bytes] : before) {
    const std::string key = without_version(name);
    if (old_groups[key].size() == 1 && new_groups[key].size() == 1) name = new_groups[key].front();
  }
}

}  // namespace cuship
