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

/// The files that are loaded together with one program, or with a library that no program loads.
struct Scope {
  std::vector<const InventoryFile*> files;
  OutsideLibraries outside;
};

class SymbolCheck {
 public:
  explicit SymbolCheck(const LibrarySearch& search) : search_(search) {
    for (const InventoryFile* file : search.tree.binaries()) {
      const Scope& scope = scopes_[file] = scope_of(*file);
      if (file->binary->role != binary::Role::executable) continue;
      for (const InventoryFile* loaded : scope.files) programs_[loaded].push_back(file);
    }
  }

  Findings check(const InventoryFile& file) const {
    std::map<std::string, Strings> lacking;  // By the shipped library that should have them.
    Strings missing;
    for (const binary::UndefinedSymbol& symbol : file.binary->undefined) {
      if (file.binary->os == Os::windows) {
        const binary::Binary* library = shipped_library(file, symbol.library);
        if (library != nullptr && !library->defines(symbol.name))
          lacking[symbol.library].push_back(symbol.name);
      } else if (is_found(file, symbol)) {
        continue;
      } else if (comes_from_device_link(symbol.name)) {
        return {no_device_link(file)};
      } else if (const std::string library = expected_library(file, symbol); !library.empty()) {
        lacking[library].push_back(symbol.name);
      } else if (!file.binary->nvidia) {
        missing.push_back(symbol.name);
      }
    }
    Findings findings;
    if (!missing.empty()) findings.push_back(nothing_defines(file, missing));
    for (const auto& [library, names] : lacking) {
      findings.push_back({"undefined-symbol",
                          fmt::format("{} needs {} from {}, and the one that is shipped does not have {}",
                                      archive::leaf_of(file.inner_path), first_few(names, 3), library,
                                      names.size() == 1 ? "it" : "them"),
                          "ship the build of the library that it was linked against",
                          {file.path},
                          file.inner_path});
    }
    return findings;
  }

 private:
  /// A library that no program here loads may be a plug-in, whose host has the symbols.
  Finding nothing_defines(const InventoryFile& file, const Strings& missing) const {
    const bool has_program = programs_.contains(&file);
    const std::string name = archive::leaf_of(file.inner_path);
    const Severity alone =
        name.starts_with("lib") || file.binary->python_extension ? Severity::warning : Severity::note;
    return {Rule("undefined-symbol", has_program ? search_.reliance() : alone),
            fmt::format("{} needs {}, which nothing {} defines{}", name, first_few(missing, 3),
                        has_program ? "that is loaded with it" : "shipped, declared or in the system",
                        has_program ? "" : "; it loads only into a host that does"),
            "link the library or the object that defines them; -Wl,--no-undefined shows this at link time",
            {file.path},
            file.inner_path};
  }

  static Finding no_device_link(const InventoryFile& file) {
    return {"no-device-link",
            archive::leaf_of(file.inner_path) +
                " holds objects that were compiled with -rdc and never device-linked, so it cannot be loaded",
            "link it with nvcc, add the object that `nvcc -dlink` makes, or set CUDA_RESOLVE_DEVICE_SYMBOLS",
            {file.path},
            file.inner_path};
  }

  Scope scope_of(const InventoryFile& root) const {
    Scope scope{search_.loaded_with(root)};
    for (const InventoryFile* file : scope.files) {
      for (const LibraryRequest& request : search_.by_importer.at(file)) {
        if (request.found.file != nullptr || is_system_library(request.import.name, Os::linux_os)) continue;
        (cuda::find_library_file(request.import.name) != nullptr ? scope.outside.any_of_nvidia
                                                                 : scope.outside.any_unknown) = true;
      }
    }
    return scope;
  }

  /// What the loader finds for one of `importer`'s imports, in the tree or in its companion.
  const binary::Binary* shipped_library(const InventoryFile& importer, const std::string& name) const {
    for (const LibraryRequest& request : search_.by_importer.at(&importer)) {
      if (request.import.name != name) continue;
      if (request.found.file != nullptr)
        return request.found.file->binary ? &*request.found.file->binary : nullptr;
      for (const binary::Binary& library : search_.options.companion_libraries) {
        if (request.found.is_file() && lower(library.soname) == lower(name)) return &library;
      }
    }
    return nullptr;
  }

  /// The shipped library that `symbol` must come from, if that is known. NCCL's symbols have no versions.
  std::string expected_library(const InventoryFile& file, const binary::UndefinedSymbol& symbol) const {
    for (const binary::Import& import :
         symbol.name.starts_with("nccl") ? file.binary->imports : std::vector<binary::Import>{}) {
      if (import.name.starts_with("libnccl") && shipped_library(file, import.name) != nullptr)
        return import.name;
    }
    return symbol.library;
  }

  bool is_found(const InventoryFile& file, const binary::UndefinedSymbol& symbol) const {
    const std::string expected = expected_library(file, symbol);
    if (!expected.empty()) {
      const binary::Binary* library = shipped_library(file, expected);
      if (library == nullptr || library->defines(symbol.name, symbol.version)) return true;
    }
    const auto defines = [&](const InventoryFile* other) {
      return other != &file && other->binary->defines(symbol.name, symbol.version);
    };
    const auto is_in_scope_of = [&](const InventoryFile* root) {
      const Scope& scope = scopes_.at(root);
      return std::ranges::any_of(scope.files, defines) ||
             (expected.empty() && may_come_from_outside(symbol.name, scope.outside));
    };
    if (is_in_scope_of(&file)) return true;
    if (const auto programs = programs_.find(&file); programs != programs_.end())
      return std::ranges::all_of(programs->second, is_in_scope_of);
    // Any file of the release may be the one that loads a plug-in, or may have been loaded before it.
    return expected.empty() && std::ranges::any_of(search_.tree.binaries(), defines);
  }

  static bool may_come_from_outside(const std::string& symbol, const OutsideLibraries& outside) {
    return !comes_from_device_link(symbol) &&
           (outside.any_unknown || (outside.any_of_nvidia && is_nvidia_symbol(symbol)) ||
            is_system_symbol(symbol) || is_interpreter_symbol(symbol));
  }

  const LibrarySearch& search_;
  std::map<const InventoryFile*, Scope> scopes_;
  std::map<const InventoryFile*, std::vector<const InventoryFile*>>
      programs_;  ///< For each file, those that load it.
};

}  // namespace

Findings check_undefined_symbols(const LibrarySearch& search) {
  const SymbolCheck symbols(search);
  Findings findings;
  for (const InventoryFile* file : search.tree.binaries()) {
    if (is_loadable(*file->binary) && !file->binary->cpu.empty()) append(findings, symbols.check(*file));
  }
  return findings;
}

}  // namespace cuship::audit
