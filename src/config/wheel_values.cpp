#include "config/wheel_values.hpp"

#include <fmt/format.h>

#include <array>

#include "config/variables.hpp"
#include "cuda/torch_version.hpp"

namespace cuship::config {
namespace {

constexpr std::size_t most_wheel_builds = 256;

/// The variables of a label, and of a whole name, with values that might be real.
Environment sample_variables(bool has_cuda, bool has_torch, bool is_whole_name) {
  const auto one_if = [](bool is_set) { return is_set ? std::optional(Version{{2, 9}}) : std::nullopt; };
  Environment variables = label_variables(one_if(has_cuda), one_if(has_torch));
  if (is_whole_name) variables.merge(wheel_name_variables({"p", "1", "cp312", "cp312", "linux_x86_64"}));
  return variables;
}

/// `text` with `variables` filled in. Throws if it names another.
std::string filled_sample(const std::string& text, const Environment& variables, const Location& place) {
  std::string sample = expand(text, variables);
  if (!contains(sample, "$")) return sample;
  Strings names;
  for (const auto& [name, unused] : variables) names.push_back("${" + name + "}");
  throw Error(Failure::input, fmt::format("'{}' has a variable that this variant lacks here", text),
              names.empty() ? "add `cuda` or `torch`, whose versions it can then name"
                            : "use an axis, or one of: " + join(names, ", "),
              place);
}

void check_labels(const Variant& variant) {
  const bool has_torch = !variant.torches.empty();
  filled_sample(variant.local_version, sample_variables(variant.uses_cuda, has_torch, false),
                variant.place("local-version"));
  filled_sample(variant.wheel_name, sample_variables(variant.uses_cuda, has_torch, true),
                variant.place("wheel-name"));
  const bool is_named = !variant.wheel_name.empty();
  const std::string& name = is_named ? variant.wheel_name : variant.local_version;
  if (variant.torches.size() < 2 || name.empty() || contains(name, "CUSHIP_TORCH_")) return;
  throw Error(Failure::input, "the wheels for each torch would have the same name",
              "put ${CUSHIP_TORCH_VERSION} in it", variant.place(is_named ? "wheel-name" : "local-version"));
}

}  // namespace

Strings as_pythons(const YamlNode& node) {
  Strings pythons;
  if (is_none(node)) return pythons;
  for (const YamlNode* item : items_of(node)) {
    const bool is_path = as_line(*item).find_first_of("/\\") != std::string::npos;
    for (std::string word : is_path ? Strings{as_line(*item)} : split(lower(as_line(*item)), ";, \t")) {
      if (!is_path && word.starts_with("python")) word.erase(0, 6);
      if (!is_path && word.starts_with("cp3")) word.replace(0, 3, "3.");
      const auto version = Version::parse(word.ends_with('t') ? word.substr(0, word.size() - 1) : word);
      if (!is_path && word != "host" && !(version && version->parts.size() >= 2 && version->part(0) == 3)) {
        throw mistake_at(*item, fmt::format("'{}' is not a version of Python 3", word),
                         "write one such as \"3.12\" or \"3.14t\", an interpreter's path, or host");
      }
      if (!has(pythons, word)) pythons.push_back(word);
    }
  }
  return pythons;
}

Strings as_conda_packages(const YamlNode& node) {
  // A comma may be part of a package's versions, as in pytorch>=2.6,<2.8.
  const std::string_view separators = node.kind == YamlNode::Kind::list ? "\n" : "; \t\n";
  Strings packages;
  for (const YamlNode& word : words_of(node, separators)) {
    if (word.text.starts_with('-') || word.text.find_first_of(":/\\") != std::string::npos) {
      throw mistake_at(word, fmt::format("'{}' is not a package of conda-forge", word.text),
                       "write its name, with a version if you like, as in pytorch=2.8");
    }
    packages.push_back(word.text.ends_with(',') ? word.text.substr(0, word.text.size() - 1) : word.text);
  }
  return packages;
}

Strings as_torches(const YamlNode& node) {
  std::map<Version, std::string> by_release;
  for (const YamlNode& word : is_none(node) ? std::vector<YamlNode>{} : words_of(node)) {
    const auto version = cuda::TorchVersion::parse(word.text);
    if (!version ||
        (!version->build.empty() && version->build != "cpu" && !glob_match("cu???", version->build))) {
      throw mistake_at(
          word, fmt::format("'{}' is not a version of torch", word.text),
          R"(write one such as "2.9" or "2.9.1"; "2.9+cu128" and "2.9+cpu" also choose its build)");
    }
    const auto [first, fresh] = by_release.emplace(version->release(), to_string(*version));
    if (fresh || first->second == to_string(*version)) continue;
    throw mistake_at(word,
                     fmt::format("torch {} and {} would give wheels of one name", first->second, word.text),
                     "keep one; a wheel serves every torch with the same first two numbers");
  }
  Strings torches;
  for (const auto& [release, text] : by_release) torches.push_back(text);
  return torches;
}

std::string as_torch_origin(const YamlNode& node) {
  std::string text = as_line(node);
  for (const char* scheme : {"https://", "http://", "file://"}) {
    if (text.starts_with(scheme)) return text;
  }
  if (has(Strings{"conda", "conda-forge"}, lower(text))) return torch_from_conda;
  if (lower(text) == torch_from_pytorch) return torch_from_pytorch;
  throw mistake_at(node, fmt::format("torch cannot come from '{}'", text),
                   "write pytorch, conda-forge, or the URL of a pip index, with its https://");
}

std::string as_local_version(const YamlNode& node) {
  if (is_boolean(node)) return as_boolean(node) ? "true" : "";
  std::string text = as_line(node);
  if (text.starts_with('+')) text.erase(0, 1);
  const std::string normal =
      normal_local_version(filled_sample(text, sample_variables(true, true, false), node.location));
  if (!normal.empty()) return contains(text, "$") ? text : normal;
  throw mistake_at(node, fmt::format("'{}' is not a local version", node.text),
                   "write letters, digits and dots, as in cu130, or true to name it after the toolkit");
}

std::string as_wheel_name(const YamlNode& node) {
  if (is_none(node)) return {};
  std::string name = as_line(node);
  if (!name.ends_with(".whl")) name += ".whl";
  const std::string sample = filled_sample(name, sample_variables(true, true, true), node.location);
  const Strings parts = split_exactly(sample, '-');
  const auto is_plain = [](char c) { return is_letter_or_digit(c) || contains("._+-", {&c, 1}); };
  if ((parts.size() == 5 || parts.size() == 6) && !has(parts, "") && std::ranges::all_of(sample, is_plain))
    return name;
  throw mistake_at(
      node, "pip would take no wheel of this name",
      "write PACKAGE-VERSION-PYTHON-ABI-PLATFORM.whl, with letters, digits and ._+ in each part");
}

void apply_wheel_rules(Variant& variant, Mistakes& mistakes) {
  const auto is_given = [&](const char* key) { return variant.places.contains(key); };
  const bool has_build_keys =
      std::ranges::any_of(std::array{"command", "stage", "targets", "preset", "components"}, is_given);
  const bool has_torch = !variant.torches.empty();
  if (variant.pythons.empty() &&
      (has_torch || variant.releases_sdist() || (variant.releases_wheels() && !has_build_keys)))
    variant.pythons = {"host"};
  if (variant.pythons.size() * variant.torches.size() > most_wheel_builds ||
      variant.pythons.size() > most_wheel_builds) {
    mistakes.add(variant.place("python"),
                 fmt::format("the variant is past the limit of {} wheels", most_wheel_builds),
                 "list fewer under `python` and `torch`");
    variant.pythons.resize(1);
  }

  const bool is_labelled =
      is_given("local-version") ? variant.local_version == "true" : has_torch && variant.wheel_name.empty();
  if (is_labelled) {
    variant.local_version = variant.uses_cuda ? "cu${CUSHIP_CUDA_MAJOR}${CUSHIP_CUDA_MINOR}" : "cpu";
    if (has_torch) variant.local_version += "torch${CUSHIP_TORCH_VERSION}";
  }
  mistakes.attempt({}, [&] { check_labels(variant); });

  if (!variant.packs_archives() && variant.bundle_runtime == Bundling::companion) {
    mistakes.add(variant.place("bundle-runtime"), "a wheel can have no companion archive",
                 "require NVIDIA's packages in the wheel's dependencies, or write 'bundle-runtime: true'");
  }
  if (variant.releases_sdist() && has(variant.formats, "tar.gz")) {
    mistakes.add(variant.place("formats"), "an sdist is a tar.gz, so the two could not be told apart",
                 "choose another format for the archive, such as tar.zst");
  }
  if (variant.releases_sdist() && !variant.releases_wheels() &&
      (variant.uses_cuda || variant.packs_archives())) {
    mistakes.add(variant.place("formats"),
                 "an sdist holds no built code, so it cannot be all that this variant gives to pip",
                 "add whl, or give the sdist a variant of its own with `cuda: none`");
  }
}

Environment label_variables(const std::optional<Version>& toolkit, const std::optional<Version>& torch) {
  Environment variables;
  for (const auto& [start, version] :
       {std::pair{"CUSHIP_CUDA_", toolkit}, std::pair{"CUSHIP_TORCH_", torch}}) {
    if (!version) continue;
    variables[std::string(start) + "MAJOR"] = std::to_string(version->part(0));
    variables[std::string(start) + "MINOR"] = std::to_string(version->part(1));
    variables[std::string(start) + "VERSION"] = to_string(version->release());
  }
  return variables;
}

Environment wheel_name_variables(const WheelNameParts& parts) {
  return {{"CUSHIP_PACKAGE", parts.package},           {"CUSHIP_VERSION", parts.version},
          {"CUSHIP_PYTHON_TAG", parts.python_tag},     {"CUSHIP_ABI_TAG", parts.abi_tag},
          {"CUSHIP_PLATFORM_TAG", parts.platform_tag}, {"CUSHIP_MACHINE", machine_of(parts.cpu)}};
}

std::string normal_local_version(std::string_view text) {
  const Strings parts = split(lower(text), "._-");
  const auto is_plain = [](const std::string& part) { return std::ranges::all_of(part, is_letter_or_digit); };
  return std::ranges::all_of(parts, is_plain) ? join(parts, ".") : "";
}

}  // namespace cuship::config
