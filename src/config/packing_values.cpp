#include "config/packing_values.hpp"

#include <fmt/format.h>

#include <set>

#include "config/cuda_values.hpp"
#include "config/release_names.hpp"

namespace cuship::config {
namespace {

std::string as_stage_pattern(const YamlNode& node) {
  const std::string path = replace_all(as_line(node), "\\", "/");
  const bool is_absolute = path.starts_with('/') || path.starts_with('$') || path.find(":/") == 1;
  return is_absolute ? path : as_inner_path(node);
}

StagePattern as_stage_item(const YamlNode& node, Mistakes& mistakes) {
  StagePattern item{.location = node.location};
  const YamlNode* pattern = &node;
  if (node.kind == YamlNode::Kind::map) {
    const Fields fields = fields_of(node, {"from", "source", "built", "to"}, "a stage item", mistakes);
    const auto is_given = [&](const char* key) { return fields.contains(key); };
    if (std::ranges::count_if(stage_keys, is_given) != 1) {
      throw mistake_at(node, "a stage item needs one of 'from', 'source' and 'built'",
                       "'from' is a pattern in the build folder, 'source' one in the project's source, and "
                       "'built' one for the names of programs and libraries");
    }
    const auto* key = std::ranges::find_if(stage_keys, is_given);
    item.origin = static_cast<StagePattern::Origin>(key - std::begin(stage_keys));
    pattern = fields.at(*key);
    read_field(fields, "to", mistakes, [&](const YamlNode& n) { item.to = as_inner_path(n); });
  }
  item.pattern =
      item.origin == StagePattern::Origin::built ? as_inner_path(*pattern) : as_stage_pattern(*pattern);
  if (item.pattern.empty())
    throw mistake_at(*pattern, "the pattern names no file", "write one such as bin/*");
  return item;
}

ExtraArchive as_extra_archive(const YamlNode& node, Mistakes& mistakes) {
  const Fields fields =
      fields_of(node, {"name", "files", "debug-symbols", "archive-name"}, "an archive", mistakes);
  ExtraArchive archive{.location = node.location};
  read_field(fields, "name", mistakes, [&](const YamlNode& n) { archive.name = as_name(n); });
  read_field(fields, "files", mistakes, [&](const YamlNode& n) {
    for (const YamlNode& word : words_of(n, ";,\n")) archive.files.push_back(as_inner_path(word));
  });
  read_field(fields, "debug-symbols", mistakes,
             [&](const YamlNode& n) { archive.debug_symbols = as_boolean(n); });
  read_field(fields, "archive-name", mistakes,
             [&](const YamlNode& n) { archive.archive_name = as_archive_name(n); });
  if (!fields.contains("name"))
    throw mistake_at(node, "the archive has no name", "add one, as in 'name: dev'");
  if (has(archive.files, "") || (!fields.contains("files") && !archive.debug_symbols)) {
    throw mistake_at(node, fmt::format("the archive '{}' names no files", archive.name),
                     "add patterns, as in 'files: [include, lib/cmake]', or 'debug-symbols: true'");
  }
  return archive;
}

/// The name also ends that of a wheel's package, which allows fewer characters than a file's.
GpuGroup as_gpu_group(const YamlNode& node, Mistakes& mistakes) {
  const char* example = "write 'split: generations', or groups such as [{name: ada, gpus: [\"8.9\"]}]";
  if (node.kind != YamlNode::Kind::map)
    throw mistake_at(node, fmt::format("'{}' is not a way to split", node.text), example);
  const Fields fields = fields_of(node, {"name", "gpus"}, "a part", mistakes);
  if (!fields.contains("name") || !fields.contains("gpus"))
    throw mistake_at(node, "a part needs a name and its GPUs", example);
  const YamlNode& name = *fields.at("name");
  GpuGroup group{as_name(name)};
  if (contains(group.name, "+") || !is_letter_or_digit(group.name.back())) {
    throw mistake_at(name, fmt::format("'{}' cannot name a part", group.name),
                     "use letters, digits and ._- and end with a letter or digit");
  }
  Places unused;
  read_field(fields, "gpus", mistakes,
             [&](const YamlNode& n) { group.gpus = read_gpus(n, unused, mistakes); });
  return group;
}

}  // namespace

void read_stage(const YamlNode& node, VariantReading& to) {
  const std::vector<YamlNode> items =
      node.kind == YamlNode::Kind::scalar ? words_of(node, ";,\n") : flat_items_of(node);
  if (items.empty()) throw mistake_at(node, "nothing is staged", "write 'install', or list file patterns");
  to.variant.install = false;
  for (const YamlNode& item : items) {
    if (lower(trim(item.text)) == "install") {
      to.variant.install = true;
    } else {
      to.mistakes.attempt(item, [&] { to.variant.stage.push_back(as_stage_item(item, to.mistakes)); });
    }
  }
}

Bundling as_bundling(const YamlNode& node) {
  if (is_boolean(node)) return as_boolean(node) ? Bundling::same_archive : Bundling::none;
  as_choice(node, {"true", "false", "companion"});
  return Bundling::companion;
}

Strings as_formats(const YamlNode& node) {
  Strings choices = archive_formats();
  choices.insert(choices.end(), {wheel_format, sdist_format});
  Strings formats;
  for (YamlNode word : words_of(node)) {
    if (word.text.starts_with('.')) word.text.erase(0, 1);
    const std::string format = choice_or_alias(
        word, choices, {{"wheel", wheel_format}, {"tgz", "tar.gz"}, {"tzst", "tar.zst"}, {"txz", "tar.xz"}});
    if (!has(formats, format)) formats.push_back(format);
  }
  if (formats.empty()) throw mistake_at(node, "no format is listed", "write [tar.zst], or remove the key");
  return formats;
}

void read_archives(const YamlNode& node, VariantReading& to) {
  if (is_none(node)) return;
  for (const YamlNode* item : items_of(node))
    to.mistakes.attempt(*item, [&] { to.variant.archives.push_back(as_extra_archive(*item, to.mistakes)); });
}

void read_split(const YamlNode& node, VariantReading& to) {
  constexpr std::size_t most_parts = 64;
  if (is_none(node)) return;
  if (is_boolean(node) || (items_of(node).size() == 1 && has(Strings{"generations", "generation"},
                                                             lower(trim(items_of(node).front()->text))))) {
    to.variant.splits_by_generation = !is_boolean(node) || as_boolean(node);
    return;
  }
  if (items_of(node).size() > most_parts)
    throw mistake_at(node, fmt::format("a release can have at most {} parts", most_parts),
                     "put more GPUs in each");
  std::set<std::string> names;
  for (const YamlNode* item : items_of(node)) {
    to.mistakes.attempt(*item, [&] {
      GpuGroup group = as_gpu_group(*item, to.mistakes);
      if (!names.insert(package_spelling(group.name)).second) {
        throw mistake_at(*item, fmt::format("two parts are called '{}'", group.name),
                         "give each its own name; letter case and ._- do not tell names apart");
      }
      to.variant.split.push_back(std::move(group));
    });
  }
}

std::vector<Strings> as_hooks(const YamlNode& node) {
  return is_none(node) ? std::vector<Strings>{} : as_commands(node);
}

}  // namespace cuship::config
