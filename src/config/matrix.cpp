#include "config/matrix.hpp"

#include <fmt/format.h>

#include "config/axes.hpp"
#include "config/expanded_size.hpp"
#include "config/release_names.hpp"
#include "config/secrets.hpp"
#include "config/variables.hpp"
#include "config/variant_keys.hpp"
#include "config/wheel_values.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::config {
namespace {

/// The keys that `defaults` takes or, with `name` among `names`, a variant. AxisExpander reads the last two.
Strings key_names(Strings names = {}) {
  std::ranges::move(variant_key_names(), std::back_inserter(names));
  names.insert(names.end(), {"axes", "exclude"});
  return names;
}

using Scope = VariantKey::Scope;

Strings formats_or_default(const Variant& variant) {
  if (!variant.formats.empty()) return variant.formats;
  if (!variant.pythons.empty() || !variant.torches.empty()) return {wheel_format};
  return {variant.os == Os::windows ? "zip" : "tar.zst"};
}

bool applies_to(const VariantKey& key, const Variant& variant) {
  switch (key.scope) {
    case Scope::cuda:
      return variant.uses_cuda;
    case Scope::cmake:
      return variant.build_kind() == BuildKind::cmake;
    case Scope::no_command:
      return variant.commands.empty();
    case Scope::archive:
      return std::ranges::any_of(formats_or_default(variant), is_archive_format);
    case Scope::wheel:
      return !std::ranges::all_of(formats_or_default(variant), is_archive_format) || !variant.pythons.empty();
    case Scope::any:
      break;
  }
  return true;
}

/// The defaults, less each key that the variant's own keys exclude, as `archs` excludes `profile`.
Fields without_excluded(Fields defaults, const Fields& own, Mistakes& mistakes) {
  if (own.contains("profile")) defaults.erase("archs");
  if (own.contains("archs")) defaults.erase("profile");
  if (own.contains("preset"))
    std::erase_if(defaults, [](const auto& key) {
      return has(Strings{"command", "python", "torch"}, key.first);
    });
  if (own.contains("python") && is_none(*own.at("python"))) defaults.erase("torch");
  if (own.contains("python") && defaults.contains("formats")) {
    // With `python: none`, the default archive formats still hold.
    const auto is_wheel = [](const YamlNode* item) { return contains(lower(item->text), wheel_format); };
    if (!is_none(*own.at("python")) || std::ranges::any_of(items_of(*defaults.at("formats")), is_wheel))
      defaults.erase("formats");
  }
  if (own.contains("profile") && own.contains("archs")) {
    mistakes.add(own.at("archs")->key_location, "'archs' and 'profile' both give the architecture list",
                 "keep one of the two");
  }
  return defaults;
}

void read_key(const VariantKey& key, const Fields& fields, VariantReading& reading) {
  read_field(fields, key.name, reading.mistakes, [&](const YamlNode& node) {
    reading.variant.places[key.name] = node.location;
    key.read(node, reading);
  });
}

void report_misplaced(const VariantKey& key, const Variant& variant, const YamlNode& node,
                      Mistakes& mistakes) {
  const auto add = [&](const std::string& why, const std::string& fix) {
    mistakes.add(node.key_location, fmt::format("'{}' {}", key.name, why), fix);
  };
  if (key.scope == Scope::cuda) {
    add("needs a toolkit, and the variant has none",
        "add a 'cuda' key, as in cuda: \"13.0\", or remove this one");
  } else if (key.scope == Scope::wheel) {
    add("is for wheels, and the variant has none", "add 'formats: [whl]', or remove this key");
  } else if (key.scope == Scope::archive) {
    add("is for archives, and the variant releases only wheels",
        "add a format such as tar.zst, or remove this key");
  } else if (variant.commands.empty()) {
    add("is for CMake, and with 'python' the project's own backend runs that",
        "set it in pyproject.toml, or remove 'python'");
  } else {
    add("is for CMake, which 'command' replaces", "pass it in the command or in 'env', or remove 'command'");
  }
}

/// Defaults and mistakes that follow from several keys together.
void apply_cross_key_rules(Variant& variant, Mistakes& mistakes) {
  variant.formats = formats_or_default(variant);
  apply_wheel_rules(variant, mistakes);
  if (variant.sysroot.value_or(false) && (!variant.glibc || !variant.host_compiler.empty())) {
    mistakes.add(variant.place("sysroot"), "a sysroot is for one glibc, and comes with its own compiler",
                 "give the version, as in glibc: \"2.28\", and no 'host-compiler'");
  }
  if (variant.arch_spelling != cuda::ArchSpelling{} && variant.arch_variable.empty()) {
    mistakes.add(variant.place("arch-spelling"),
                 "'arch-spelling' is for a variable, and the variant names none",
                 "add 'arch-variable', or remove this key");
  }
}

Variant read_variant(const YamlNode& node, const Fields& own, const Fields& all_defaults,
                     const ProfileSource& profiles, Mistakes& mistakes) {
  const Fields defaults = without_excluded(all_defaults, own, mistakes);
  Variant variant;
  variant.places["name"] = own.contains("name") ? own.at("name")->location : node.location;
  read_field(own, "name", mistakes, [&](const YamlNode& name) { variant.name = as_name(name); });
  if (!own.contains("name")) {
    mistakes.add(node.location, "the variant has no name", "add one, as in 'name: linux-x64-cuda-13.0'");
  }

  VariantReading reading{variant, mistakes, profiles};
  for (const VariantKey& key : variant_keys()) {
    if (applies_to(key, variant)) {
      if (key.adds_to_defaults || !own.contains(key.name)) read_key(key, defaults, reading);
      read_key(key, own, reading);
    } else if (own.contains(key.name)) {
      report_misplaced(key, variant, *own.at(key.name), mistakes);
    }
  }
  if (variant.uses_cuda && !variant.places.contains("archs") && !variant.places.contains("profile")) {
    mistakes.add(variant.place("name"), fmt::format("the variant '{}' lists no architectures", variant.name),
                 "add 'profile: broad', or a list such as 'archs: [80, 86-real]'");
  }
  apply_cross_key_rules(variant, mistakes);
  return variant;
}

/// The variants that one item of `variants` stands for.
std::vector<Variant> read_item(const YamlNode& node, AxisExpander& expander, const ProfileSource& profiles,
                               Mistakes& mistakes) {
  return expander.expand(fields_of(node, key_names({"name"}), "a variant", mistakes),
                         [&](const Fields& own, const Fields& defaults) {
                           return read_variant(node, own, defaults, profiles, mistakes);
                         });
}

/// A default is checked even if every variant replaces it, unless it waits for an axis.
void check_defaults(Fields defaults, const ProfileSource& profiles, Mistakes& mistakes) {
  without_excluded({}, defaults, mistakes);
  std::erase_if(defaults, [](const auto& field) { return may_name_an_axis(*field.second); });
  for (const VariantKey& key : variant_keys()) {
    Variant scratch{.cuda = cuda::known_toolkits().back().version};
    VariantReading reading{scratch, mistakes, profiles};
    read_key(key, defaults, reading);
  }
}

/// Names that differ only in case would share a file on Windows.
void check_unique(const std::vector<Variant>& variants, Mistakes& mistakes) {
  std::map<std::string, int> lines;
  for (const Variant& variant : variants) {
    const auto [first, fresh] = lines.emplace(lower(variant.name), variant.place("name").line);
    if (fresh || variant.name.empty()) continue;
    mistakes.add(variant.place("name"),
                 fmt::format("the name '{}' is also used on line {}", variant.name, first->second),
                 "give each variant its own name; letter case does not tell names apart");
  }
}

/// Puts the names of the variants that a glob among `names` matches in its place, if it matches any.
void expand_globs(Strings& names, const std::vector<Variant>& variants) {
  Strings expanded;
  for (const std::string& name : names) {
    const std::size_t before = expanded.size();
    for (const Variant& variant : variants) {
      if (glob_match(name, variant.name)) expanded.push_back(variant.name);
    }
    if (expanded.size() == before) expanded.push_back(name);
  }
  names.clear();
  std::ranges::copy_if(expanded, std::back_inserter(names),
                       [&](const auto& name) { return !has(names, name); });
}

Project read_project(const YamlNode& node, const fs::path& file, Mistakes& mistakes) {
  const Fields fields = fields_of(node, {"name", "source", "version", "version-file"}, "'project'", mistakes);
  const fs::path folder = resolved(file.parent_path());
  Project project{.source = folder.filename() == "configs" ? folder.parent_path() : folder,
                  .source_place = node.location};
  if (!fields.contains("name")) mistakes.add(node.location, "the project has no name", "add 'name: ...'");
  read_field(fields, "name", mistakes, [&](const YamlNode& name) { project.name = as_name(name); });
  read_field(fields, "version", mistakes,
             [&](const YamlNode& version) { project.version = as_name(version); });
  read_field(fields, "source", mistakes, [&](const YamlNode& source) {
    project.source = resolved(folder / to_path(replace_all(as_line(source), "\\", "/")));
    project.source_place = source.location;
  });
  read_field(fields, "version-file", mistakes, [&](const YamlNode& name) {
    if (fields.contains("version"))
      throw mistake_at(name, "'version' and 'version-file' both give the version", "keep one of the two");
    project.version_file = replace_all(as_line(name), "\\", "/");
    project.version_file_place = name.location;
  });
  return project;
}

Matrix read_matrix(const fs::path& file, const std::string& text, const ProfileSource& profiles) {
  Findings repeated;
  const YamlNode root = parse_yaml(text, to_text(file), repeated);
  Mistakes mistakes;
  mistakes.add(repeated);
  const Fields fields =
      fields_of(root, {"schema", "project", "defaults", "variants", "github"}, "a matrix", mistakes);
  check_schema(fields);

  Matrix matrix{.file = file};
  if (!fields.contains("project")) {
    mistakes.add(root.location, "the matrix has no 'project'", "add 'project: {name: NAME, source: ..}'");
  }
  read_field(fields, "project", mistakes,
             [&](const YamlNode& n) { matrix.project = read_project(n, file, mistakes); });
  Fields defaults;
  read_field(fields, "defaults", mistakes,
             [&](const YamlNode& n) { defaults = fields_of(n, key_names(), "'defaults'", mistakes); });
  check_defaults(defaults, profiles, mistakes);

  const auto nodes =
      fields.contains("variants") ? items_of(*fields.at("variants")) : std::vector<const YamlNode*>{};
  if (nodes.empty()) {
    mistakes.add(root.location, "the matrix has no variants",
                 "add 'variants: [{name: linux-x64-cuda, cuda: host, profile: broad}]'");
  }
  check_expanded_size(root, nodes, profiles);
  AxisExpander expander(defaults, mistakes);
  for (const YamlNode* node : nodes) {
    mistakes.attempt(*node, [&] {
      std::ranges::move(read_item(*node, expander, profiles, mistakes), std::back_inserter(matrix.variants));
    });
  }
  read_field(fields, "github", mistakes,
             [&](const YamlNode& n) { matrix.github = read_github(n, mistakes); });
  if (const auto& rolling = matrix.github.rolling)
    matrix.project.rolling_tags =
        expand(rolling->tag, {{"CUSHIP_COMMIT", "???????"}, {"CUSHIP_DATE", "*-*-??"}});
  check_unique(matrix.variants, mistakes);
  mistakes.throw_if_any();
  expand_globs(matrix.github.release.pypi, matrix.variants);
  for (OwnJob& job : matrix.github.jobs) expand_globs(job.needs, matrix.variants);
  expander.check_exclusions();
  check_release_names(matrix, mistakes);
  mistakes.throw_if_any();
  return matrix;
}

}  // namespace

Location Variant::place(const std::string& key) const {
  // An item that has no place of its own, such as one that a profile gave, falls back on its key.
  for (const std::string& candidate : {key, key.substr(0, key.find('/')), std::string("name")}) {
    if (const auto found = places.find(candidate); found != places.end()) return found->second;
  }
  return {};
}

std::optional<std::string> Variant::cmake_value(std::string_view variable) const {
  for (const auto& [key, value] : cmake) {
    if (cmake_name(key) == variable) return value;
  }
  return std::nullopt;
}

Strings Variant::with_split_gpus(Strings promised) const {
  for (const GpuGroup& group : split) promised.insert(promised.end(), group.gpus.begin(), group.gpus.end());
  return cuda::capability_texts(cuda::resolve_gpus(promised));
}

std::vector<WheelBuild> Variant::wheel_builds() const {
  std::vector<WheelBuild> builds;
  for (const std::string& torch : torches.empty() ? Strings{""} : torches) {
    for (const std::string& python : pythons) {
      if (!has(excluded, WheelBuild{python, torch})) builds.push_back({python, torch});
    }
  }
  return builds;
}

bool Variant::may_cross_compile() const {
  return cmake_value("CMAKE_TOOLCHAIN_FILE") || !host_compiler.empty() ||
         build_kind() == BuildKind::command || os == Os::windows;
}

std::string_view to_string(BuildKind kind) { return kind == BuildKind::cmake ? "cmake" : "command"; }

const Strings& archive_formats() {
  static const Strings formats = {"tar.zst", "tar.gz", "tar.xz", "tar", "zip"};
  return formats;
}

Matrix load_matrix(const fs::path& file) {
  if (std::error_code unknown; !fs::exists(file, unknown) && !unknown) {
    throw Error(Failure::input, "there is no such matrix",
                "name one with -m FILE, or write one with 'cuship init'", {to_text(file)});
  }
  Matrix matrix = parse_matrix(file, read_config_text(file));
  learn_secrets(matrix.variants);
  return matrix;
}

Variant read_variant(const YamlNode& node, const fs::path& file) {
  Mistakes mistakes;
  const Fields no_defaults;
  AxisExpander expander(no_defaults, mistakes);
  const std::vector<Variant> variants = read_item(
      node, expander, [&](const std::string& name) { return find_profile(name, file); }, mistakes);
  mistakes.throw_if_any();
  return variants.at(0);
}

Matrix parse_matrix(const fs::path& file, const std::string& text) {
  std::map<std::string, Profile> loaded;
  const ProfileSource profiles = [&](const std::string& name) {
    if (!loaded.contains(name)) loaded.emplace(name, find_profile(name, file));
    return loaded.at(name);
  };
  return read_matrix(file, text, profiles);
}

std::vector<Variant> select_variants(const Matrix& matrix, const Strings& names) {
  Strings known;
  Strings wanted;
  for (const Variant& variant : matrix.variants) known.push_back(variant.name);
  Mistakes mistakes;
  for (const std::string& name : split(join(names, ","), ";,")) {
    const std::size_t before = wanted.size();
    std::ranges::copy_if(known, std::back_inserter(wanted),
                         [&](const std::string& one) { return glob_match(lower(name), lower(one)); });
    if (wanted.size() == before) {
      mistakes.add({to_text(matrix.file)}, fmt::format("there is no variant '{}'", name),
                   suggestion(name, known));
    }
  }
  if (split(join(names, ","), ";,").empty() && !names.empty()) {
    mistakes.add({to_text(matrix.file)}, "the variant's name is empty", suggestion("", known));
  }
  mistakes.throw_if_any();
  std::vector<Variant> selected = matrix.variants;
  std::erase_if(selected, [&](const Variant& one) { return !names.empty() && !has(wanted, one.name); });
  return selected;
}

}  // namespace cuship::config
