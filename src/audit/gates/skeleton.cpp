#include "audit/gates/skeleton.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/gates/influences.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

using ItemKind = OutlineItem::Kind;
using Names = std::unordered_set<std::string_view>;

bool any_name_contains(const Influences& influences, std::initializer_list<std::string_view> parts) {
  for (const std::string_view name : influences.names) {
    for (const std::string_view part : parts) {
      if (contains(name, part)) return true;
    }
  }
  return false;
}

/// The architectures to preprocess for. The newest comes first, since outside headers are read in the first
/// pass, and some refuse old architectures.
std::vector<cuda::Arch> archs_to_try(const Influences& influences) {
  const bool suffixes =
      influences.pastes || any_name_contains(influences, {"_SPECIFIC", "ARCH_FEAT", "HAS_FEATURE"});
  std::vector<cuda::Arch> archs;
  for (const cuda::GpuFacts& gpu : cuda::known_gpus()) {
    archs.push_back({gpu.capability});
    if (suffixes && gpu.capability >= 90) archs.push_back({gpu.capability, cuda::Suffix::a});
    if (suffixes && gpu.capability >= 100) archs.push_back({gpu.capability, cuda::Suffix::f});
  }
  std::reverse(archs.begin(), archs.end());
  return archs;
}

/// Sets the macros that nvcc would for `arch`.
std::string arch_macros(cuda::Arch arch) {
  std::string text =
      "#undef __CUDA_ARCH__\n#undef __CUDA_ARCH_SPECIFIC__\n#undef __CUDA_ARCH_FAMILY_SPECIFIC__\n";
  for (const cuda::GpuFacts& gpu : cuda::known_gpus()) {
    if (gpu.capability >= 90) text += fmt::format("#undef __CUDA_ARCH_FEAT_SM{}_ALL\n", gpu.capability);
  }
  text += fmt::format("#define __CUDA_ARCH__ {}0\n", arch.number);
  if (arch.suffix == cuda::Suffix::none) return text;
  if (arch.suffix == cuda::Suffix::a)
    text += fmt::format("#define __CUDA_ARCH_FEAT_SM{}_ALL 1\n", arch.number);
  text += "#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209\n";
  if (arch.suffix == cuda::Suffix::a)
    text += fmt::format("#define __CUDA_ARCH_SPECIFIC__ {}0\n", arch.number);
  return text + fmt::format("#define __CUDA_ARCH_FAMILY_SPECIFIC__ {}0\n#endif\n", arch.number);
}

/// A skeleton lies in another folder than its file, so this answers for headers beside the file.
std::string answer_has_include(std::string condition, const fs::path& file) {
  for (std::size_t at = 0; (at = condition.find("__has_include", at)) != std::string::npos; ++at) {
    const auto open = condition.find_first_not_of(" (", at + std::string_view("__has_include").size());
    if (open == std::string::npos || condition[open] != '"') continue;
    const auto close = condition.find('"', open + 1);
    const auto end = condition.find(')', close);
    if (end == std::string::npos) break;
    if (fs::exists(file.parent_path() / to_path(condition.substr(open + 1, close - open - 1)))) {
      condition.replace(at, end + 1 - at, "1");
    }
  }
  return condition;
}

class SkeletonWriter {
 public:
  SkeletonWriter(const SourceSet& sources, Influences influences)
      : sources_(sources), influences_(std::move(influences)) {
    for (const SourceFile& file : sources.files)
      used_.insert(file.outline.used_names.begin(), file.outline.used_names.end());
  }

  Skeleton write() {
    skeleton_.archs = archs_to_try(influences_);
    for (file_ = 0; file_ < sources_.files.size(); ++file_) {
      std::string& text = skeleton_.files[name_of(file_)];
      for (std::size_t i = 0; i < sources_.files[file_].outline.items.size(); ++i) text += item_text(i);
    }
    std::string& restore = skeleton_.files["restore.h"];
    for (const std::string& name : saved_) {
      restore += fmt::format(
          "#ifdef CUSHIP_SAVED_{0}\n#undef CUSHIP_SAVED_{0}\n#undef {0}\n#pragma "
          "pop_macro(\"{0}\")\n#endif\n",
          name);
    }
    for (const std::size_t file : once_) restore += fmt::format("#undef CUSHIP_ONCE_{}\n", file);
    write_main();
    return std::move(skeleton_);
  }

 private:
  static std::string name_of(std::size_t file) { return fmt::format("{}.h", file); }

  /// A header with `#pragma once` is included through a guard, which a pass can reset.
  std::string include_text(std::size_t file) const {
    return fmt::format("#ifndef CUSHIP_ONCE_{}\n#include \"{}\"\n#endif\n", file, name_of(file));
  }

  std::string mark(Mark::Kind kind, const OutlineItem& item) {
    if (open_.empty() && kind != Mark::Kind::unfollowed) return {};
    skeleton_.marks.push_back({kind, open_.empty() ? Branch{} : open_.back(), file_, &item});
    return fmt::format("{}{}\n", Skeleton::mark_word, skeleton_.marks.size() - 1);
  }

  std::string open_text(const OutlineItem& item) {
    skeleton_.conditionals.push_back(
        {file_, {&item}, open_.empty() ? std::nullopt : std::optional(open_.back())});
    open_.push_back({skeleton_.conditionals.size() - 1, 0});
    const std::string reached = mark(Mark::Kind::reached, item);
    return reached + branch_text(item);
  }

  std::string branch_text(const OutlineItem& item) {
    return answer_has_include(item.text, sources_.files[file_].path) + "\n" + mark(Mark::Kind::taken, item);
  }

  std::string macro_text(const OutlineItem& item) {
    const bool affects_conditions = influences_.names.contains(item.name);
    std::string text;
    if (affects_conditions || used_.contains(item.name))
      text = mark(used_.contains(item.name) ? Mark::Kind::code : Mark::Kind::flag, item);
    if (!affects_conditions && !influences_.pastes) return text;
    saved_.insert(item.name);
    return text + fmt::format(
                      "#ifndef CUSHIP_SAVED_{0}\n#define CUSHIP_SAVED_{0}\n#pragma "
                      "push_macro(\"{0}\")\n#endif\n#undef {0}\n{1}\n",
                      item.name, item.text);
  }

  std::string include_item_text(const OutlineItem& item, std::size_t index) {
    const std::string counted = mark(Mark::Kind::code, item);
    const auto& includes = sources_.files[file_].includes;
    if (const auto found = includes.find(index); found != includes.end())
      return counted + include_text(found->second);
    const std::string unfollowed = mark(Mark::Kind::unfollowed, item);
    if (item.name.find_first_of("\"<") != 0) return counted + unfollowed;
    return counted +
           fmt::format("#if __has_include({0})\n#include {0}\n#else\n{1}#endif\n", item.name, unfollowed);
  }

  std::string item_text(std::size_t index) {
    const OutlineItem& item = sources_.files[file_].outline.items[index];
    switch (item.kind) {
      case ItemKind::open:
        return open_text(item);
      case ItemKind::branch:
        ++open_.back().index;
        skeleton_.conditionals[open_.back().conditional].branches.push_back(&item);
        return branch_text(item);
      case ItemKind::close:
        open_.pop_back();
        return "#endif\n";
      case ItemKind::macro:
        return macro_text(item);
      case ItemKind::include:
        return include_item_text(item, index);
      case ItemKind::opaque:
        return fmt::format("#if {}\n{}#endif\n", item.name.empty() ? "1" : "!defined(" + item.name + ")",
                           mark(Mark::Kind::unfollowed, item));
      case ItemKind::once:
        once_.insert(file_);
        return fmt::format("#define CUSHIP_ONCE_{}\n", file_);
      default:
        return item.name.empty() || used_.contains(item.name) ? mark(Mark::Kind::code, item) : "";
    }
  }

  void write_main() {
    for (const cuda::Arch arch : skeleton_.archs)
      skeleton_.files["arch" + to_string(arch) + ".h"] = arch_macros(arch);
    std::string forced;
    for (const std::size_t file : sources_.forced) forced += include_text(file);
    std::string main;
    std::set<std::string_view> tried;  // Template instances often differ in their code alone.
    for (const std::size_t unit : sources_.units) {
      if (!tried.insert(skeleton_.files.at(name_of(unit))).second) continue;
      for (const cuda::Arch arch : skeleton_.archs) {
        main += fmt::format("#include \"arch{}.h\"\n{}{}#include \"restore.h\"\n{}\n", to_string(arch),
                            forced, include_text(unit), Skeleton::end_of_pass);
        ++skeleton_.passes;
      }
    }
    skeleton_.files[std::string(Skeleton::main_file)] = main;
  }

  const SourceSet& sources_;
  Influences influences_;
  Names used_;
  Skeleton skeleton_;
  std::size_t file_ = 0;
  std::vector<Branch> open_;
  std::set<std::string> saved_;
  std::set<std::size_t> once_;
};

}  // namespace

std::optional<Skeleton> make_skeleton(const SourceSet& sources, const Strings& flags) {
  Influences influences = influences_in(sources, flags);
  // CCCL offers the value under other names, such as CUB_PTX_ARCH.
  if (!influences.pastes && !any_name_contains(influences, {"_CUDA_ARCH_", "PTX_ARCH"})) return std::nullopt;
  return SkeletonWriter(sources, std::move(influences)).write();
}

}  // namespace cuship::audit
