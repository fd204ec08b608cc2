#include "config/variant_keys.hpp"

#include <fmt/format.h>

#include "base/utf8.hpp"
#include "config/cuda_values.hpp"
#include "config/events.hpp"
#include "config/packing_values.hpp"
#include "config/release_names.hpp"
#include "config/wheel_values.hpp"

namespace cuship::config {
namespace {

using Scope = VariantKey::Scope;

// Readers for the keys that only fill one member.

template <auto member, auto parse>
void set(const YamlNode& node, VariantReading& to) {
  to.variant.*member = parse(node);
}

template <auto member, int lowest, int highest>
void set_integer(const YamlNode& node, VariantReading& to) {
  to.variant.*member = as_integer(node, lowest, highest);
}

template <auto member>
void set_words(const YamlNode& node, VariantReading& to) {
  to.variant.*member = as_words(node);
}

Os as_os(const YamlNode& node) {
  return as_choice(node, {"linux", "windows"}) == "windows" ? Os::windows : Os::linux_os;
}

Cpu as_cpu(const YamlNode& node) {
  const Environment aliases = {{"x86_64", "x64"}, {"x86-64", "x64"}, {"amd64", "x64"}, {"aarch64", "arm64"}};
  return choice_or_alias(node, {"x64", "arm64"}, aliases) == "arm64" ? Cpu::arm64 : Cpu::x64;
}

Strings as_events(const YamlNode& node) {
  Strings known;
  for (const Event& event : events) known.emplace_back(event.name);
  Strings names;
  for (YamlNode word : words_of(node)) {
    word.text = std::string(event_named(lower(word.text)));
    if (word.text == "always") return {};
    const std::string name = choice_or_alias(word, known, {{"pr", "pull-request"}, {"tags", tag_event}});
    if (!has(names, name)) names.push_back(name);
  }
  if (names.empty())
    throw mistake_at(node, "the variant would never run", "write `when: tag`, or remove the key");
  return names;
}

void read_cuda(const YamlNode& node, VariantReading& to) {
  to.variant.uses_cuda = true;  // Also after a mistake here, so that the CUDA keys are still checked.
  const std::string word = lower(as_line(node));
  if (word == "none" || word == "false" || word == "off" || word == "no") {
    to.variant.uses_cuda = false;
  } else if (word != "host") {
    to.variant.cuda = as_version(node, "\"13.0\", or host for whichever toolkit is installed, or none");
  }
}

cuda::ArchSpelling as_arch_spelling(const YamlNode& node) {
  const std::string example = as_line(node);
  if (const auto spelling = cuda::spelling_of(example)) return *spelling;
  throw Error(Failure::input, "'" + example + "' is not a list of architectures",
              R"(write an example of what the variable takes, such as sm_80, "80;90" or "8.0 9.0+PTX")",
              node.location);
}

/// A driver's branch, from "580" or "580.65.06".
int as_driver(YamlNode node) {
  if (Version::parse(as_line(node))) node.text = node.text.substr(0, node.text.find('.'));
  return as_integer(node, 300, 9999);
}

/// __CUDA_ARCH__ values, from 800, 80, 8.0 or sm_80.
std::vector<int> as_gates(const YamlNode& node) {
  std::vector<int> gates;
  for (const YamlNode& word : words_of(node)) {
    const auto gate = cuda::parse_arch_value(word.text);
    if (!gate) {
      throw mistake_at(word, fmt::format("'{}' is not a value of __CUDA_ARCH__", word.text),
                       "write one such as 800 or 1200");
    }
    if (!has(gates, *gate)) gates.push_back(*gate);
  }
  return gates;
}

void read_acceptance(const YamlNode& node, VariantReading& to) {
  const Fields fields = fields_of(node, {"rule", "gpus", "file", "reason"}, "an acceptance", to.mistakes);
  Acceptance entry{.location = node.location};
  Places unused;
  read_field(fields, "rule", to.mistakes, [&](const YamlNode& n) { entry.rule = lower(as_line(n)); });
  read_field(fields, "gpus", to.mistakes,
             [&](const YamlNode& n) { entry.gpus = read_gpus(n, unused, to.mistakes); });
  read_field(fields, "file", to.mistakes, [&](const YamlNode& n) { entry.file = as_line(n); });
  read_field(fields, "reason", to.mistakes,
             [&](const YamlNode& n) { entry.reason = join(split(as_text(n), "\n"), " "); });
  if (!fields.contains("rule")) {
    to.mistakes.add(node.location, "the acceptance names no rule",
                    "add 'rule:' with the name in brackets at the end of the finding");
  }
  if (entry.reason.empty()) {
    to.mistakes.add(node.location, "the acceptance gives no reason",
                    "add 'reason:' and say why the finding does no harm");
  }
  to.variant.accept.push_back(std::move(entry));
}

void read_variables(const YamlNode& node, const std::string& key, Environment& variables,
                    VariantReading& to) {
  for (const YamlNode& value : as_variables(node)) {
    const std::string& name = value.key;
    if (name.empty() || name.starts_with('-') || name.find_first_of("= \t\n") != std::string::npos) {
      to.mistakes.add(value.key_location, fmt::format("'{}' is not a variable's name", name),
                      "write NAME: value, with a space after the colon and no -D");
    } else if (name == "CUDAARCHS" || cmake_name(name) == "CMAKE_CUDA_ARCHITECTURES") {
      to.mistakes.add(value.key_location, name + " would compete with the pinned list",
                      "give the list as 'archs' or 'profile'");
    } else {
      to.mistakes.attempt(value, [&] { variables[name] = as_text(value); });
      to.variant.places[key + "/" + name] = value.location;
    }
  }
}

std::string as_check_name(const YamlNode& node) {
  std::string name = as_line(node);
  if (character_count(name) <= 100) return name;
  throw mistake_at(node, "GitHub cuts a check name at 100 characters, so this one would never report",
                   "write the name as the branch protection rule shows it, or shorten both");
}

Strings as_packages(const YamlNode& node) {
  for (const YamlNode& word : words_of(node)) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789+-.:=~_";
    if (word.text.starts_with('-') || word.text.find_first_not_of(allowed) != std::string::npos) {
      throw mistake_at(word, fmt::format("'{}' is not a package's name", word.text),
                       "write it in lower case, as in libssl-dev");
    }
  }
  return as_words(node);
}

std::string as_compress_mode(const YamlNode& node) {
  return as_choice(node, {"size", "balance", "speed", "none", "default"});
}
std::string as_toolkit_origin(const YamlNode& node) {
  return choice_or_alias(node, {"conda-forge", "nvidia"}, {{"conda", "conda-forge"}});
}
std::string as_effort(const YamlNode& node) { return as_choice(node, {"fast", "default", "best"}); }
bool as_flatten(const YamlNode& node) { return as_choice(node, {"keep", "flatten"}) == "flatten"; }
Version as_glibc(const YamlNode& node) { return as_version(node, "2.28"); }
Strings as_labels(const YamlNode& node) { return as_words(node, ";,\n"); }
Strings as_library_names(const YamlNode& node) { return split(lower(join(as_words(node), " ")), " "); }

/// CMake's own four in any letter case; a project's own as typed.
std::string as_build_type(const YamlNode& node) {
  std::string type = as_line(node);
  for (const char* known : {"Release", "Debug", "RelWithDebInfo", "MinSizeRel"}) {
    if (lower(type) == lower(known)) return known;
  }
  return type;
}

void read_profile_key(const YamlNode& node, VariantReading& to) {
  to.variant.profile = to.profile_named(as_line(node));
}
void read_archs_key(const YamlNode& node, VariantReading& to) {
  to.variant.archs = read_archs(node, to.variant.cuda, to.variant.places, to.mistakes);
}
void read_file_archs(const YamlNode& node, VariantReading& to) {
  if (node.kind != YamlNode::Kind::map)
    throw mistake_at(node, "file-archs gives each file its list", "write {src/sm90_*.cu: [90a-real]}");
  Places unused;
  for (const YamlNode& list : node.children) {
    to.mistakes.attempt(list, [&] {
      to.variant.file_archs.push_back({list.key, read_archs(list, to.variant.cuda, unused, to.mistakes)});
    });
  }
}
void read_gpus_key(const YamlNode& node, VariantReading& to) {
  to.variant.gpus = read_gpus(node, to.variant.places, to.mistakes);
}
void read_accept(const YamlNode& node, VariantReading& to) {
  for (const YamlNode* item : items_of(node)) to.mistakes.attempt(*item, [&] { read_acceptance(*item, to); });
}
void read_cmake(const YamlNode& node, VariantReading& to) {
  Environment given;
  read_variables(node, "cmake", given, to);
  // NAME and NAME:BOOL are one variable, so each replaces the other.
  for (const auto& [key, value] : given) {
    const std::string name = cmake_name(key);
    std::erase_if(to.variant.cmake, [&](const auto& earlier) { return cmake_name(earlier.first) == name; });
    to.variant.cmake[key] = value;
  }
}
void read_secrets(const YamlNode& node, VariantReading& to) {
  for (const std::string& name : as_secret_names(node)) {
    if (!has(to.variant.secrets, name)) to.variant.secrets.push_back(name);
  }
}
void read_not_secret(const YamlNode& node, VariantReading& to) {
  for (const std::string& name : as_words(node)) {
    if (has(to.variant.secrets, name))
      throw mistake_at(node, name + " is also listed under 'secrets'", "keep it in one of the two");
    if (!has(to.variant.not_secret, name)) to.variant.not_secret.push_back(name);
  }
}
void read_env(const YamlNode& node, VariantReading& to) { read_variables(node, "env", to.variant.env, to); }

}  // namespace

const std::vector<VariantKey>& variant_keys() {
  static const std::vector<VariantKey> keys = {
      {"os", Scope::any, set<&Variant::os, as_os>},
      {"cpu", Scope::any, set<&Variant::cpu, as_cpu>},

      {"cuda", Scope::any, read_cuda},
      {"profile", Scope::cuda, read_profile_key},
      {"archs", Scope::cuda, read_archs_key},
      {"file-archs", Scope::cuda, read_file_archs},
      {"gpus", Scope::cuda, read_gpus_key},
      {"min-driver", Scope::cuda, set<&Variant::min_driver, as_driver>},
      {"gates", Scope::cuda, set<&Variant::gates, as_gates>},
      {"dispatching", Scope::cuda, set_words<&Variant::dispatching>},
      {"alternatives", Scope::cuda, set_words<&Variant::alternatives>},
      {"accept", Scope::any, read_accept, true},
      {"cuda-libraries", Scope::cuda, set<&Variant::cuda_libraries, as_library_names>},

      {"command", Scope::any, set<&Variant::commands, as_commands>},
      {"python", Scope::any, set<&Variant::pythons, as_pythons>},
      {"torch", Scope::any, set<&Variant::torches, as_torches>},
      {"cmake", Scope::no_command, read_cmake, true},
      {"env", Scope::any, read_env, true},
      {"targets", Scope::cmake, set_words<&Variant::targets>},
      {"build-type", Scope::cmake, set<&Variant::build_type, as_build_type>},
      {"preset", Scope::cmake, set<&Variant::preset, as_line>},
      {"arch-variable", Scope::cuda, set<&Variant::arch_variable, as_line>},
      {"arch-spelling", Scope::cuda, set<&Variant::arch_spelling, as_arch_spelling>},
      {"force-archs", Scope::cuda, set<&Variant::force_archs, as_boolean>},
      {"cuda-flags", Scope::cuda, set<&Variant::cuda_flags, as_arguments>},
      {"host-compiler", Scope::any, set<&Variant::host_compiler, as_line>},
      {"compress-mode", Scope::cuda, set<&Variant::compress_mode, as_compress_mode>},
      {"nvcc-threads", Scope::cuda, set_integer<&Variant::nvcc_threads, 1, 256>},
      {"jobs", Scope::any, set_integer<&Variant::jobs, 1, 4096>},
      {"memory-per-compile", Scope::any, set<&Variant::memory_per_compile, as_size>},
      {"cache", Scope::any, set<&Variant::cache, as_boolean>},
      {"fingerprint", Scope::cuda, set<&Variant::fingerprint, as_boolean>},
      {"remote-cache", Scope::any, set<&Variant::remote_cache, as_line>},

      {"stage", Scope::any, read_stage},
      {"components", Scope::cmake, set_words<&Variant::components>},
      {"bundle-runtime", Scope::cuda, set<&Variant::bundle_runtime, as_bundling>},
      {"external", Scope::any, set_words<&Variant::external>},
      {"glibc", Scope::any, set<&Variant::glibc, as_glibc>},
      {"sysroot", Scope::any, set<&Variant::sysroot, as_boolean>},
      {"before-pack", Scope::any, set<&Variant::before_pack, as_hooks>},
      {"after-pack", Scope::any, set<&Variant::after_pack, as_hooks>},
      {"secrets", Scope::any, read_secrets, true},
      {"not-secret", Scope::any, read_not_secret, true},
      {"smoke", Scope::any, set<&Variant::smoke, as_arguments>},
      {"archive-name", Scope::any, set<&Variant::archive_name, as_archive_name>},
      {"formats", Scope::any, set<&Variant::formats, as_formats>},
      {"archives", Scope::archive, read_archives},
      {"split", Scope::cuda, read_split},
      {"prefix", Scope::any, set<&Variant::prefix, as_inner_path>},
      {"effort", Scope::any, set<&Variant::effort, as_effort>},
      {"links", Scope::any, set<&Variant::flatten_links, as_flatten>},
      {"link-duplicates", Scope::any, set<&Variant::link_duplicates, as_boolean>},
      {"max-size", Scope::any, set<&Variant::max_size, as_size>},

      {"python-packages", Scope::wheel, set<&Variant::python_packages, as_conda_packages>},
      {"torch-from", Scope::wheel, set<&Variant::torch_from, as_torch_origin>},
      {"build-isolation", Scope::wheel, set<&Variant::build_isolation, as_boolean>},
      {"local-version", Scope::wheel, set<&Variant::local_version, as_local_version>},
      {"wheel-name", Scope::wheel, set<&Variant::wheel_name, as_wheel_name>},
      {"repair", Scope::wheel, set<&Variant::repair, as_boolean>},

      {"when", Scope::any, set<&Variant::when, as_events>},
      {"runner", Scope::any, set<&Variant::runner, as_labels>},
      {"container", Scope::any, set<&Variant::container, as_line>},
      {"packages", Scope::any, set<&Variant::packages, as_packages>},
      {"cuda-from", Scope::cuda, set<&Variant::cuda_from, as_toolkit_origin>},
      {"steps", Scope::any, set<&Variant::steps, as_steps>},
      {"timeout-minutes", Scope::any, set_integer<&Variant::timeout_minutes, 2, 7200>},
      {"check-name", Scope::any, set<&Variant::check_name, as_check_name>},
      {"shards", Scope::any, set_integer<&Variant::shards, 1, 256>},
  };
  return keys;
}

Strings variant_key_names() {
  Strings names;
  for (const VariantKey& key : variant_keys()) names.push_back(key.name);
  return names;
}

}  // namespace cuship::config
