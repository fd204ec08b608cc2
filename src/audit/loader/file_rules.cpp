// The rules about each file and link on its own.

#include <fmt/format.h>

#include <algorithm>

#include "archive/entry.hpp"
#include "audit/loader/rules.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

Finding about_file(const InventoryFile& file, Rule rule, std::string message, std::string fix) {
  return {rule, std::move(message), std::move(fix), {file.path}, file.inner_path};
}

std::optional<Finding> bad_search_entry(const InventoryFile& file, const std::string& entry,
                                        Severity severity) {
  if (entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}")) return std::nullopt;
  const std::string list = fmt::format("the {} of {}", file.binary->runpath ? "RUNPATH" : "RPATH",
                                       archive::leaf_of(file.inner_path));
  const std::string fix =
      "keep only entries that start with $ORIGIN; with CMake, set CMAKE_INSTALL_RPATH and install";
  if (entry.empty()) {
    return about_file(file, Rule("empty-runpath", severity),
                      list + " has an empty entry, which stands for the current folder", fix);
  }
  if (entry.starts_with('/')) {
    return about_file(file, Rule("absolute-runpath", severity),
                      fmt::format("{} names {}, a folder of the machine that built it", list, entry), fix);
  }
  return about_file(file, Rule("relative-runpath", severity),
                    fmt::format("{} names {}, which depends on the current folder", list, entry), fix);
}

/// Whether an absolute path is one that other machines lack. They have the system's folders, though not with
/// CUDA in the same place, and conda's installer rewrites its placeholders.
bool is_build_machine_path(const std::string& path) {
  if (contains(path, "_placehold") || contains(path, "anaconda1anaconda2")) return false;
  const bool of_system =
      has(Strings{"usr", "lib", "lib64", "bin", "etc", "opt", "dev"}, path.substr(1, path.find('/', 1) - 1));
  return !of_system || contains(path, "/cuda/") || contains(path, "/cuda-") || contains(path, "conda");
}

/// The CPU that a name promises, as in demo-1.0-linux-x64.tar.zst. Empty if it names none, or both.
std::string cpu_in_name(std::string_view name) {
  const Strings words = split(replace_all(lower(name), "x86_64", "x64"), "-_./");
  const bool x64 = has(words, "x64") || has(words, "amd64");
  const bool arm64 = has(words, "arm64") || has(words, "aarch64");
  if (x64 == arm64) return {};
  return x64 ? "x64" : "arm64";
}

std::string commonest_cpu(const FileTree& tree) {
  std::map<std::string, std::pair<std::size_t, std::uint64_t>> weights;  // Files, then bytes.
  for (const InventoryFile* file : tree.binaries()) {
    if (file->binary->cpu.empty()) continue;
    ++weights[file->binary->cpu].first;
    weights[file->binary->cpu].second += file->bytes;
  }
  const auto most = std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; });
  return most == weights.end() ? "" : most->first;
}

}  // namespace

Findings check_search_paths(const LibrarySearch& search) {
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    // NVIDIA's licence lets nobody change its files.
    const bool vendor = file->binary->nvidia;
    Strings rules;
    for (const std::string& entry : search_path_entries(*file->binary)) {
      if (search.tree.is_rooted() && entry.starts_with('/') && !is_build_machine_path(entry)) continue;
      auto finding = bad_search_entry(*file, entry, vendor ? Severity::note : search.reliance());
      if (!finding || has(rules, finding->rule)) continue;
      if (vendor) finding->fix = "leave it: NVIDIA's libraries are passed on unmodified";
      rules.push_back(finding->rule);
      findings.push_back(std::move(*finding));
    }
  }
  return findings;
}

Findings check_interpreters(const LibrarySearch& search) {
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    const std::string& loader = file->binary->interpreter;
    if (file->binary->role != binary::Role::executable || !loader.starts_with('/') ||
        !is_build_machine_path(loader) || loader.starts_with("/system/"))  // Android keeps its loader there.
      continue;
    findings.push_back(
        about_file(*file, Rule("missing-library", search.reliance()),
                   fmt::format("{} names {} as its loader, a file of the machine that built it",
                               file->inner_path, loader),
                   "link it with the system's loader, or set that with `patchelf --set-interpreter`"));
  }
  return findings;
}

Findings check_no_driver_library(const LibrarySearch& search) {
  if (search.is_lone_file()) return {};
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (file->binary->role != binary::Role::shared_library) continue;
    if (!cuda::is_driver_library(file->inner_path) && !cuda::is_driver_library(file->binary->soname))
      continue;
    findings.push_back(about_file(*file, "bundled-driver",
                                  fmt::format("{} ({}) is a library of the NVIDIA driver, or its stub, and "
                                              "works only with the driver that it came from",
                                              file->inner_path, format_size(file->bytes)),
                                  "remove it: it always comes from the user's machine"));
  }
  return findings;
}

Findings check_platform(const LibrarySearch& search) {
  const LoaderOptions& options = search.options;
  const Tree& tree = search.tree.tree();
  std::string promised = tree.kind == Tree::Kind::archive ? cpu_in_name(archive::leaf_of(tree.name)) : "";
  if (options.cpu) promised = to_string(*options.cpu);
  const std::string expected = promised.empty() ? commonest_cpu(search.tree) : promised;
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    const binary::Binary& binary = *file->binary;
    if (binary.cpu.empty()) continue;
    if (options.os && binary.os && binary.os != options.os) {
      findings.push_back(about_file(*file, "wrong-os",
                                    fmt::format("{} is for {}, and the release is for {}", file->inner_path,
                                                to_string(*binary.os), to_string(*options.os)),
                                    "leave it out, or build it for the release's system"));
    } else if (binary.cpu != expected) {
      const bool emulated =
          binary.os == Os::windows && binary.cpu == "x86" && binary.role == binary::Role::executable;
      // A package for several CPUs keeps each in a folder that is named after it.
      const bool set_apart = !options.cpu && cpu_in_name(archive::folder_of(file->inner_path)) == binary.cpu;
      findings.push_back(
          about_file(*file, Rule("wrong-cpu", emulated || set_apart ? Severity::warning : search.reliance()),
                     fmt::format("{} is for {}, and {} for {}", file->inner_path, binary.cpu,
                                 promised.empty() ? "most of the release is" : "the release is", expected),
                     fmt::format("leave it out, or build it for {}", expected)));
    }
  }
  return findings;
}

Findings check_link_targets(const LibrarySearch& search) {
  using Kind = Destination::Kind;
  if (search.tree.tree().is_wheel()) return {};  // pip makes no link at all: see check_wheel_links().
  Findings findings;
  for (const InventoryLink* link : search.tree.links()) {
    const Kind kind = search.tree.resolve(link->inner_path).kind;
    if (kind != Kind::missing && kind != Kind::outside) continue;
    findings.push_back({Rule("dangling-link", search.reliance()),
                        fmt::format("{} is a link to {}, which {}", link->inner_path, link->target,
                                    kind == Kind::outside ? "is outside the release and was not audited"
                                                          : "leads to no file"),
                        "ship what it points to and make the link relative, or remove it",
                        {link->path},
                        link->inner_path});
  }
  return findings;
}

Findings check_stacks(const LibrarySearch& search) {
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (file->binary->role != binary::Role::shared_library || !file->binary->executable_stack) continue;
    // Python opens each library with dlopen. Any other may be loaded as its program starts.
    const bool is_opened = file->binary->python_extension || search.tree.tree().is_wheel();
    findings.push_back(about_file(
        *file, Rule("executable-stack", is_opened ? Severity::error : Severity::warning),
        archive::leaf_of(file->inner_path) +
            " asks for an executable stack, so dlopen refuses it from glibc 2.41 on",
        "link it with -Wl,-z,noexecstack; the usual cause is an assembly file without .note.GNU-stack"));
  }
  return findings;
}

Findings check_config_paths(const LibrarySearch& search) {
  Findings findings;
  for (const InventoryFile* file : search.tree.configs()) {
    Strings paths;
    std::ranges::copy_if(file->config_paths, std::back_inserter(paths), is_build_machine_path);
    if (paths.empty()) continue;
    findings.push_back(about_file(
        *file, "build-path",
        fmt::format("{} names {} on the machine that built it", archive::leaf_of(file->inner_path),
                    first_few(paths, 2)),
        file->inner_path.ends_with(".pc")
            ? "start its paths with ${pcfiledir}"
            : "link imported targets such as CUDA::cudart, and wrap folders in $<BUILD_INTERFACE:...>"));
  }
  return findings;
}

Findings check_duplicate_libraries(const LibrarySearch& search) {
  if (!search.options.duplicates) return {};
  std::map<std::pair<std::uint64_t, std::size_t>, std::vector<const InventoryFile*>> copies;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (file->library_hash != 0) copies[{file->bytes, file->library_hash}].push_back(file);
  }
  Findings findings;
  for (const auto& [content, files] : copies) {
    if (files.size() < 2) continue;
    Strings names;
    for (const InventoryFile* file : files) names.push_back(file->inner_path);
    findings.push_back(about_file(
        *files.back(), "duplicate-files",
        fmt::format("one library is stored {} times, which wastes {}: {}", files.size(),
                    format_size(content.first * (files.size() - 1)), first_few(names, 3)),
        "keep one copy under the name that is needed, or pack with links kept, as `cuship pack` does"));
  }
  return findings;
}

}  // namespace cuship::audit
