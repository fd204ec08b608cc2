// The rules that hold a wheel or a conda package to its own tags, and a wheel to what pip and PyPI take.

#include <fmt/format.h>

#include "archive/entry.hpp"
#include "audit/loader/rules.hpp"

namespace cuship::audit {
namespace {

constexpr std::uint64_t pypi_default_limit = std::uint64_t{100} << 20;

/// What a wheel's platform tag or a conda subdir stands for.
struct TaggedPlatform {
  std::string system;  ///< linux, musllinux, windows or macos. Empty: every system.
  std::string cpu;     ///< As binary::Binary has it. Empty: one that cuship does not know.
  std::optional<Version> glibc;
};

TaggedPlatform platform_of(const std::string& tag) {
  constexpr std::pair<std::string_view, const char*> systems[] = {
      {"linux", "linux"}, {"manylinux", "linux"}, {"musllinux", "musllinux"},
      {"win", "windows"}, {"macosx", "macos"},    {"osx", "macos"}};
  constexpr std::pair<std::string_view, const char*> cpus[] = {
      {"x86_64", "x64"}, {"amd64", "x64"}, {"-64", "x64"},    {"aarch64", "arm64"}, {"arm64", "arm64"},
      {"i686", "x86"},   {"32", "x86"},    {"armv7l", "arm"}, {"ppc64le", "ppc64"}, {"riscv64", "riscv"}};
  constexpr std::pair<std::string_view, int> old_names[] = {
      {"manylinux1_", 5}, {"manylinux2010_", 12}, {"manylinux2014_", 17}};
  TaggedPlatform platform;
  for (const auto& [start, system] : systems) {
    if (tag.starts_with(start)) platform.system = system;
  }
  for (const auto& [end, cpu] : cpus) {
    if (tag.ends_with(end)) platform.cpu = cpu;
  }
  for (const auto& [start, minor] : old_names) {
    if (tag.starts_with(start)) platform.glibc = Version{{2, minor}};
  }
  if (const Strings parts = split(tag, "_"); parts.size() > 3 && parts[0] == "manylinux")
    platform.glibc = Version::parse(parts[1] + "." + parts[2]);
  return platform;
}

bool imports_one_like(const binary::Binary& binary, std::string_view glob) {
  return std::ranges::any_of(binary.imports,
                             [&](const binary::Import& import) { return glob_match(glob, import.name); });
}

bool runs_on(const binary::Binary& binary, const TaggedPlatform& platform) {
  if (!platform.cpu.empty() && binary.cpu != platform.cpu) return false;
  if (binary.os == Os::windows) return platform.system == "windows";
  return (platform.system == "linux" && !(platform.glibc && imports_one_like(binary, "libc.musl-*"))) ||
         (platform.system == "musllinux" && !imports_one_like(binary, "libc.so.6"));
}

/// A package's libraries or, if it has none, its programs. Packages of all kinds bring small launchers for
/// Windows.
std::vector<const InventoryFile*> platform_binaries(const FileTree& tree) {
  std::vector<const InventoryFile*> files;
  for (const binary::Role role : {binary::Role::shared_library, binary::Role::executable}) {
    if (!files.empty()) break;
    std::ranges::copy_if(tree.binaries(), std::back_inserter(files), [&](const InventoryFile* file) {
      return file->binary->role == role && !file->binary->cpu.empty();
    });
  }
  return files;
}

std::string platform_text(const binary::Binary& binary) {
  const char* const linux_name =
      imports_one_like(binary, "libc.musl-*") ? "Linux with musl" : "Linux with glibc";
  return fmt::format("{} on {}", binary.os == Os::windows ? "Windows" : linux_name, binary.cpu);
}

}  // namespace

Finding about_package(const LibrarySearch& search, Rule rule, std::string message, std::string fix) {
  const std::string& name = search.tree.tree().name;
  return {rule, std::move(message), std::move(fix), {name}, archive::leaf_of(name)};
}

std::string abi_in_name(const std::string& inner_path) {
  const Strings parts = split(replace_all(archive::leaf_of(inner_path), ".cpython-", ".cp"), ".");
  if (parts.size() != 3 || !parts[1].starts_with("cp3") || !contains(parts[1], "-")) return {};
  return parts[1].substr(0, parts[1].find('-'));
}

std::optional<Version> glibc_promised_by(const Package& package) {
  std::optional<Version> oldest;
  for (const std::string& tag : package.platforms) {
    const auto glibc = platform_of(tag).glibc;
    if (glibc && (!oldest || *glibc < *oldest)) oldest = glibc;
  }
  for (const Requirement& requirement : package.requirements) {
    if (requirement.name == "__glibc" && requirement.versions.starts_with('>'))
      oldest = std::max(oldest, Version::find_in(requirement.versions));
  }
  return oldest;
}

Findings check_platform_tags(const LibrarySearch& search) {
  const auto& package = search.tree.tree().package;
  const std::vector<const InventoryFile*> files = platform_binaries(search.tree);
  if (!package || files.empty()) return {};
  const InventoryFile& first = *files.front();
  const auto is_like_first = [&](const InventoryFile* file) {
    return platform_text(*file->binary) == platform_text(*first.binary);
  };
  for (const std::string& tag : package->platforms) {
    const TaggedPlatform platform = platform_of(tag);
    const bool is_for_all = tag == "any" || tag == "noarch";
    const auto suits = [&](const InventoryFile* file) { return runs_on(*file->binary, platform); };
    if (!is_for_all && (platform.system.empty() || std::ranges::any_of(files, suits))) continue;
    // A package for every system may hold a library for each, or programs that it only hands on.
    const bool certain = !is_for_all || (std::ranges::all_of(files, is_like_first) &&
                                         first.binary->role == binary::Role::shared_library);
    return {about_package(
        search, Rule("platform-tag", certain ? Severity::error : Severity::warning),
        fmt::format("it is tagged {}, and {} is for {}", tag, first.inner_path, platform_text(*first.binary)),
        "give it the tag of the platform that it was built for")};
  }
  const auto tagged = glibc_promised_by(*package);
  const auto& promised = search.options.glibc;
  if (!tagged || !promised || *tagged <= *promised) return {};
  return {about_package(search, "platform-tag",
                        fmt::format("it installs only from glibc {} on, and the release must run on {}",
                                    to_string(*tagged), to_string(*promised)),
                        "tag it for the older glibc, or promise the newer")};
}

Findings check_python_tags(const LibrarySearch& search) {
  const auto& package = search.tree.tree().package;
  if (!package || package->abis.empty()) return {};
  const InventoryFile* foreign = nullptr;
  std::set<std::string> abis;
  for (const InventoryFile* file : search.tree.binaries()) {
    const std::string abi = abi_in_name(file->inner_path);
    if (abi.empty()) continue;
    if (has(package->abis, abi) || (has(package->abis, "none") && has(package->pythons, abi))) return {};
    foreign = file;
    abis.insert(abi);
  }
  if (foreign == nullptr) return {};
  // A wheel for many Pythons may hold an extension for each.
  const bool is_for_one =
      package->abis.front().starts_with("cp") || (has(package->abis, "abi3") && abis.size() == 1);
  return {about_package(
      search, Rule("python-tag", is_for_one ? Severity::error : Severity::warning),
      fmt::format("it is tagged {}-{}, and only {} imports {}", join(package->pythons, "."),
                  join(package->abis, "."), abi_in_name(foreign->inner_path), foreign->inner_path),
      "build each wheel with its own Python, in a source folder without earlier builds")};
}

Findings check_wheel_links(const LibrarySearch& search) {
  if (!search.tree.tree().is_wheel()) return {};
  Findings findings;
  for (const InventoryLink* link : search.tree.links()) {
    const std::string name = archive::leaf_of(link->inner_path);
    const bool is_needed = std::ranges::any_of(search.requests, [&](const LibraryRequest& request) {
      return request.import.name == name && request.found.through_link;
    });
    findings.push_back(
        {Rule("zip-link", is_needed ? Severity::error : Severity::warning),
         fmt::format("{} is a link, which pip installs as a short text file{}", link->inner_path,
                     is_needed ? ", so what needs that library cannot load" : ""),
         "store the file once, under the name that is needed",
         {link->path},
         name});
  }
  return findings;
}

std::optional<Finding> check_size_for_pypi(const std::string& file, std::uint64_t bytes) {
  if (bytes <= pypi_default_limit) return std::nullopt;
  return Finding{
      Rule("wheel-size", Severity::warning),
      fmt::format("it has {}, and PyPI takes {} (100 MiB) unless it has raised the project's limit",
                  format_size(bytes), format_size(pypi_default_limit)),
      "drop architectures (`cuship audit --suggest`), require NVIDIA's packages in place of bundling their "
      "libraries, or ask PyPI for more",
      {file},
      archive::leaf_of(file)};
}

Findings check_wheel_size(const LibrarySearch& search) {
  const Tree& tree = search.tree.tree();
  const auto finding = tree.is_wheel() ? check_size_for_pypi(tree.name, tree.bytes) : std::nullopt;
  return finding ? Findings{*finding} : Findings{};
}

}  // namespace cuship::audit
