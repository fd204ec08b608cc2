// The rule that holds a wheel which is tagged abi3 to CPython's stable ABI.

#include <fmt/format.h>

#include "audit/loader/rules.hpp"
#include "base/embedded.hpp"
#include "cuda/table.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> stable_abi_table();
}

namespace cuship::audit {
namespace {

/// The release of Python that added each symbol.
const std::map<std::string, Version>& stable_symbols() {
  static const std::map<std::string, Version> symbols = [] {
    std::map<std::string, Version> all;
    for (const Strings& row : cuda::table_rows(embedded::stable_abi_table().at(0).text)) {
      for (const std::string& symbol : split(row.at(1), " "))
        all[symbol] = Version::parse(row[0]).value_or(Version{});
    }
    return all;
  }();
  return symbols;
}

Version oldest_python_of(const Package& package) {
  std::set<std::int64_t> minors;
  for (const std::string& tag : package.pythons)
    minors.insert(parse_integer(tag.substr(std::min<std::size_t>(tag.size(), 3))).value_or(2));
  return {{3, minors.empty() ? 2 : static_cast<int>(*minors.begin())}};
}

/// python3.dll and libpython3.so serve every Python. PyTorch's bindings are built for one.
bool is_library_of_one_python(const std::string& name) {
  return std::ranges::any_of(
      Strings{"libpython3.*.so*", "python3??*.dll", "libtorch_python*", "torch_python.dll"},
      [&](const std::string& glob) { return glob_match(glob, lower(name)); });
}

std::optional<Finding> check_imports(const FileTree& tree, const InventoryFile& file, const Version& oldest) {
  const auto finding = [&](Severity severity, const std::string& what, const std::string& fix) {
    return Finding{Rule("not-abi3", severity),
                   fmt::format("the wheel is tagged abi3, and {} {}", file.inner_path, what),
                   fix + ", or build a wheel for each Python",
                   {file.path},
                   file.inner_path};
  };
  for (const binary::Import& import : file.binary->imports) {
    if (is_library_of_one_python(import.name)) {
      return finding(
          Severity::error, "needs " + import.name + ", which is for one Python",
          contains(import.name, "torch") ? "give the extension py_limited_api=True" : "do not link it");
    }
  }
  Strings unstable;
  std::pair<Version, std::string> newest = {oldest, ""};
  for (const binary::UndefinedSymbol& symbol : file.binary->undefined) {
    const auto defines_it = [&](const InventoryFile* other) { return other->binary->defines(symbol.name); };
    if (!(symbol.name.starts_with("Py") || symbol.name.starts_with("_Py")) ||
        std::ranges::any_of(tree.binaries(), defines_it))
      continue;
    const auto added = stable_symbols().find(symbol.name);
    if (added == stable_symbols().end()) {
      unstable.push_back(symbol.name);
    } else if (added->second > newest.first) {
      newest = {added->second, symbol.name};
    }
  }
  if (!unstable.empty()) {
    // A later Python than the table knows may have made them stable.
    const bool is_known = oldest <= std::ranges::max_element(stable_symbols(), {}, [](const auto& one) {
                                      return one.second;
                                    })->second;
    return finding(is_known ? Severity::error : Severity::warning,
                   "imports what is outside Python's stable ABI: " + first_few(unstable, 3),
                   "compile all its files with Py_LIMITED_API");
  }
  if (newest.second.empty()) return std::nullopt;
  return finding(Severity::error,
                 fmt::format("imports {}, which is stable only from Python {} on, and the tag says {}",
                             newest.second, to_string(newest.first), to_string(oldest)),
                 fmt::format("tag it cp3{}", newest.first.part(1)));
}

}  // namespace

Findings check_stable_abi(const LibrarySearch& search) {
  const auto& package = search.tree.tree().package;
  if (!package || !(has(package->abis, "abi3") || has(package->abis, "abi3t"))) return {};
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (file->binary->role != binary::Role::shared_library || !abi_in_name(file->inner_path).empty())
      continue;
    if (auto finding = check_imports(search.tree, *file, oldest_python_of(*package)))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace cuship::audit
