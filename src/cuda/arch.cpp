#include "cuda/arch.hpp"

#include <map>

namespace cuship::cuda {

std::optional<Arch> parse_arch(std::string_view text) {
  Arch arch;
  if (text.ends_with('a') || text.ends_with('f')) {
    arch.suffix = text.back() == 'a' ? Suffix::a : Suffix::f;
    text.remove_suffix(1);
  }
  const auto number = parse_integer(text);
  if (!number || *number < 10 || *number > 999 || text.starts_with('0')) return std::nullopt;
  arch.number = static_cast<int>(*number);
  return arch;
}

std::optional<int> parse_arch_value(std::string_view text) {
  std::string digits = lower(text);
  if (digits.starts_with("sm_")) digits.erase(0, 3);
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  const auto number = parse_integer(digits).value_or(0);
  if (number < 30 || number > 9999) return std::nullopt;
  return static_cast<int>(number < 300 ? number * 10 : number);
}

std::string to_string(Arch arch) {
  const std::string number = std::to_string(arch.number);
  return arch.suffix == Suffix::none ? number : number + (arch.suffix == Suffix::a ? "a" : "f");
}

std::string to_string(const Target& target) {
  if (target.kind == ImageKind::ptx) return "compute_" + to_string(target.arch);
  const std::string name = "sm_" + to_string(target.arch);
  return target.source == target.arch ? name : name + " from compute_" + to_string(target.source);
}

std::vector<Target> targets_of(const ArchList& list) {
  std::vector<Target> targets;
  const auto add = [&](const Target& target) {
    if (!has(targets, target)) targets.push_back(target);
  };
  for (const ArchEntry& entry : list) {
    if (entry.cubin) add({ImageKind::cubin, entry.arch, entry.source});
    if (entry.ptx) add({ImageKind::ptx, entry.source, entry.source});
  }
  return targets;
}

ArchList list_of(const std::vector<Target>& targets) {
  std::map<std::pair<Arch, Arch>, ArchEntry> entries;
  for (const auto& [kind, arch, source] : targets) {
    ArchEntry& entry =
        entries.try_emplace({arch, source}, ArchEntry{arch, false, false, source}).first->second;
    (kind == ImageKind::cubin ? entry.cubin : entry.ptx) = true;
  }
  ArchList list;
  for (const auto& [key, entry] : entries) list.push_back(entry);
  return list;
}

std::string to_string(const ArchEntry& entry) {
  if (entry.source != entry.arch) return to_string(entry.source) + ">" + to_string(entry.arch);
  if (entry.cubin && entry.ptx) return to_string(entry.arch);
  return to_string(entry.arch) + (entry.cubin ? "-real" : "-virtual");
}

Strings to_strings(const ArchList& list) {
  Strings names;
  for (const ArchEntry& entry : list) names.push_back(to_string(entry));
  return names;
}

Strings to_gencode_flags(const ArchList& list) {
  Strings flags;
  for (const Target& target : targets_of(list)) {
    flags.push_back("-gencode=arch=compute_" + to_string(target.source) +
                    (target.kind == ImageKind::ptx ? ",code=compute_" : ",code=sm_") +
                    to_string(target.arch));
  }
  return flags;
}

std::string to_torch_list(const ArchList& list) {
  std::map<Arch, bool> with_ptx;
  for (const ArchEntry& entry : list) with_ptx[entry.arch] |= entry.ptx;
  Strings names;
  for (const auto& [arch, ptx] : with_ptx) {
    std::string name = to_string(arch);
    name.insert(std::to_string(arch.number).size() - 1, ".");
    names.push_back(ptx ? name + "+PTX" : name);
  }
  return join(names, ";");
}

}  // namespace cuship::cuda
