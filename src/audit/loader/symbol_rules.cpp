// The rule about symbols that nothing defines.

#include <fmt/format.h>

#include "archive/entry.hpp"
#include "audit/loader/rules.hpp"
#include "audit/loader/system_libraries.hpp"
#include "cuda/libraries.hpp"

namespace cuship::audit {
namespace {

/// nvcc makes each -rdc object call such a function, and only a device link defines it.
bool comes_from_device_link(std::string_view symbol) {
  return symbol.starts_with("__cudaRegisterLinkedBinary");
}

/// What the libraries outside the tree can give to a file.
struct OutsideLibraries {
  bool any_unknown = false;  ///< One is someone else's, and may define anything.
  bool any_of_nvidia = false;
};

class SymbolCheck {
 public:
  explicit SymbolCheck(const LibrarySearch& search) : search_(search) {
    for (const LibraryRequest& request : search.requests) requests_.emplace(request.importer, &request);
    for (const InventoryFile* file : search.tree.binaries()) {
      if (file->binary->role != binary::Role::executable) continue;
      for (const InventoryFile* loaded : loaded_with(*file)) programs_.emplace(loaded, file);
    }
  }

  std::optional<Finding> check(const InventoryFile& file) const {
    const auto program = programs_.find(&file);
    const bool has_program = program != programs_.end();
    const OutsideLibraries outside = outside_libraries(has_program ? *program->second : file);
    Strings missing;
    for (const binary::UndefinedSymbol& symbol : file.binary->undefined) {
      if (may_come_from_outside(file, symbol, outside) || is_defined_in_tree(symbol.name)) continue;
      if (comes_from_device_link(symbol.name)) return no_device_link(file);
      missing.push_back(symbol.name);
    }
    if (missing.empty()) return std::nullopt;
    // A library that no program here loads may be a plug-in, whose host has the symbols.
    const std::string name = archive::leaf_of(file.inner_path);
    const Severity alone =
        name.starts_with("lib") || file.binary->python_extension ? Severity::warning : Severity::note;
    return Finding{
        Rule("undefined-symbol", has_program ? search_.reliance() : alone),
        fmt::format("{} needs {}, which nothing shipped, declared or in the system defines{}", name,
                    first_few(missing, 3), has_program ? "" : "; it loads only into a host that does"),
        "link the library or the object that defines them; -Wl,--no-undefined shows this at link time",
        {file.path},
        file.inner_path};
  }

 private:
  static Finding no_device_link(const InventoryFile& file) {
    return {"no-device-link",
            archive::leaf_of(file.inner_path) +
                " holds objects that were compiled with -rdc and never device-linked, so it cannot be loaded",
            "link it with nvcc, add the object that `nvcc -dlink` makes, or set CUDA_RESOLVE_DEVICE_SYMBOLS",
            {file.path},
            file.inner_path};
  }

  std::vector<const InventoryFile*> loaded_with(const InventoryFile& root) const {
    std::vector<const InventoryFile*> files = {&root};
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (auto [entry, end] = requests_.equal_range(files[i]); entry != end; ++entry) {
        const InventoryFile* found = entry->second->found.file;
        if (found != nullptr && found->binary && !has(files, found)) files.push_back(found);
      }
    }
    return files;
  }

  OutsideLibraries outside_libraries(const InventoryFile& root) const {
    OutsideLibraries outside;
    for (const InventoryFile* file : loaded_with(root)) {
      for (auto [entry, end] = requests_.equal_range(file); entry != end; ++entry) {
        const LibraryRequest& request = *entry->second;
        if (request.found.file != nullptr || is_system_library(request.import.name, Os::linux_os)) continue;
        (cuda::find_library_file(request.import.name) != nullptr ? outside.any_of_nvidia
                                                                 : outside.any_unknown) = true;
      }
    }
    return outside;
  }

  bool is_shipped(const InventoryFile& importer, const std::string& library) const {
    const auto [first, last] = requests_.equal_range(&importer);
    return std::any_of(first, last, [&](const auto& entry) {
      return entry.second->import.name == library && entry.second->found.file != nullptr;
    });
  }

  bool may_come_from_outside(const InventoryFile& file, const binary::UndefinedSymbol& symbol,
                             const OutsideLibraries& outside) const {
    if (comes_from_device_link(symbol.name)) return false;
    if (!symbol.library.empty()) return !is_shipped(file, symbol.library);
    return outside.any_unknown || (outside.any_of_nvidia && is_nvidia_symbol(symbol.name)) ||
           is_system_symbol(symbol.name) || is_interpreter_symbol(symbol.name);
  }

  /// Any file of the release may be the one that loads this one, or may have been loaded before it, and so
  /// may define the symbol.
  bool is_defined_in_tree(const std::string& symbol) const {
    return std::ranges::any_of(search_.tree.binaries(),
                               [&](const InventoryFile* file) { return file->binary->defines(symbol); });
  }

  const LibrarySearch& search_;
  std::multimap<const InventoryFile*, const LibraryRequest*> requests_;
  std::map<const InventoryFile*, const InventoryFile*> programs_;  ///< For each file, one that loads it.
};

}  // namespace

Findings check_undefined_symbols(const LibrarySearch& search) {
  const SymbolCheck symbols(search);
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (!is_loadable(*file->binary) || file->binary->nvidia || file->binary->cpu.empty()) continue;
    if (auto finding = symbols.check(*file)) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace cuship::audit
