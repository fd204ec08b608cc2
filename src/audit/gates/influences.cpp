#include "audit/gates/influences.hpp"

#include <set>
#include <unordered_map>

namespace cuship::audit {

using ItemKind = OutlineItem::Kind;

Influences influences_in(const SourceSet& sources, const Strings& flags) {
  std::unordered_multimap<std::string_view, std::string_view> definitions;
  std::vector<std::string_view> pending;
  for (const SourceFile& file : sources.files) {
    for (const OutlineItem& item : file.outline.items) {
      if (item.kind == ItemKind::macro) definitions.emplace(item.name, item.text);
      if (item.kind == ItemKind::open || item.kind == ItemKind::branch) pending.emplace_back(item.text);
      if (item.kind == ItemKind::opaque) pending.emplace_back("__CUDA_ARCH__");
    }
  }
  for (const std::string_view flag : flags) {  // A -D value may name the project's macros.
    if (contains(flag, "=")) pending.push_back(flag.substr(flag.find('=')));
  }
  Influences influences;
  while (!pending.empty()) {
    const std::string_view text = pending.back();
    pending.pop_back();
    influences.pastes = influences.pastes || contains(text, "##");
    for (const std::string_view name : identifiers_in(text)) {
      if (!influences.names.insert(name).second) continue;
      const auto [first, last] = definitions.equal_range(name);
      for (auto definition = first; definition != last; ++definition) pending.push_back(definition->second);
    }
  }
  return influences;
}

SourceSet sources_to_search(const CompileGroup& group) {
  SourceSet all = read_sources(group, SystemHeaders::follow);
  if (std::ranges::none_of(all.files, &SourceFile::is_system)) return all;
  SourceSet own = read_sources(group, SystemHeaders::leave);
  const Influences influences = influences_in(own, group.argv);
  std::set<fs::path> own_paths;
  for (const SourceFile& file : own.files) own_paths.insert(resolved(file.path));
  std::vector<bool> is_own;
  is_own.reserve(all.files.size());
  for (const SourceFile& file : all.files) is_own.push_back(own_paths.contains(resolved(file.path)));

  const auto is_influence = [&](const OutlineItem& item) {
    return item.kind == ItemKind::macro && (influences.pastes || influences.names.contains(item.name));
  };
  const auto is_of_own_file = [&](const auto& include) { return is_own[include.second]; };
  for (std::size_t i = 0; i < all.files.size(); ++i) {
    const SourceFile& file = all.files[i];
    if (!is_own[i] && (std::ranges::any_of(file.outline.items, is_influence) ||
                       std::ranges::any_of(file.includes, is_of_own_file)))
      return all;
  }
  own.touched = std::move(all.touched);
  return own;
}

}  // namespace cuship::audit
