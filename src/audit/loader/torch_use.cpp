#include "audit/loader/torch_use.hpp"

#include <fmt/format.h>

#include "audit/loader/rules.hpp"

namespace cuship::audit {
namespace {

/// GCC starts a name with _Z, capitals that give its kind, and its outermost namespace. MSVC ends it there.
bool is_in_namespace_of_torch(const std::string& symbol) {
  const std::size_t start = std::min(symbol.find_first_of("0123456789"), symbol.size());
  const bool is_of_gcc =
      symbol.starts_with("_Z") && symbol.find_first_not_of("_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == start;
  const std::string scopes = symbol.substr(0, symbol.find("@@"));
  return std::ranges::any_of(Strings{"at", "c10", "caffe2", "torch"}, [&](const std::string& name) {
    return is_of_gcc ? symbol.substr(start).starts_with(std::to_string(name.size()) + name)
                     : symbol.starts_with('?') && scopes.ends_with("@" + name);
  });
}

/// The requirements on torch that are no extra's, with a marker or without.
std::vector<Requirement> torch_requirements(const Package& package, bool with_marker) {
  std::vector<Requirement> found = package.requirements;
  std::erase_if(found, [&](const Requirement& one) {
    return one.name != "torch" || one.optional || one.has_marker != with_marker;
  });
  return found;
}

bool all_admit(const std::vector<Requirement>& requirements, const Version& release) {
  return std::ranges::all_of(requirements, [&](const Requirement& one) { return one.admits(release); });
}

bool allow_one_release(const std::vector<Requirement>& requirements) {
  if (std::ranges::any_of(requirements, &Requirement::is_url)) return true;
  int allowed = 0;
  for (int major = 1; major <= 3; ++major) {
    for (int minor = 0; minor < 100; ++minor) allowed += all_admit(requirements, {{major, minor}}) ? 1 : 0;
  }
  return allowed <= 1;
}

/// The releases that a label may name: 2.9 for cu130torch2.9, cu12torch2.9.1cxx11abitrue and pt29cu130, and
/// both 2.10 and 2.1 for pt210.
std::vector<Version> torches_in_label(const std::string& label) {
  for (const std::string mark : {"torch", "pt"}) {
    const std::size_t at = label.find(mark);
    if (at == std::string::npos || (mark == "pt" && at > 0 && label[at - 1] >= 'a')) continue;
    const std::string rest = label.substr(at + mark.size());
    const Strings numbers = split(rest.substr(0, rest.find_first_not_of("0123456789._")), "._");
    if (numbers.empty()) continue;
    const std::string& first = numbers[0];
    const auto release = [&](const std::string& minor) {
      return Version::parse(first.substr(0, 1) + "." + minor).value_or(Version{});
    };
    if (first.size() == 1 && numbers.size() > 1) return {release(numbers[1])};
    if (numbers.size() > 1) continue;  // NVIDIA's containers have such numbers as 25.10.
    if (first.size() == 2) return {release(first.substr(1))};
    if (first.size() == 3) return {release(first.substr(1)), release(first.substr(1, 1))};
  }
  return {};
}

}  // namespace

TorchUse torch_use_of(const std::vector<const InventoryFile*>& binaries) {
  TorchUse use;
  for (const InventoryFile* file : binaries) {
    for (const binary::UndefinedSymbol& symbol : file->binary->undefined) {
      const std::string& name = symbol.name;
      const bool is_cpp = is_in_namespace_of_torch(name);
      const auto defines_it = [&](const InventoryFile* other) { return other->binary->defines(name); };
      if (!(is_cpp || name.starts_with("aoti_torch_")) || std::ranges::any_of(binaries, defines_it)) continue;
      const TorchUse::Kind kind = is_cpp ? TorchUse::Kind::cpp : TorchUse::Kind::stable;
      if (kind > use.kind) use = {kind, file->inner_path};
      if (contains(name, "cxx11")) use.cxx11_abi = true;
      if (name.ends_with("RKSs") && !use.cxx11_abi) use.cxx11_abi = false;  // The old std::string is Ss.
    }
  }
  return use;
}

bool admits_torch(const Package& package, const Version& release) {
  return all_admit(torch_requirements(package, false), release);
}

bool holds_torch_to_one_release(const Package& package) {
  const std::vector<Requirement> with_marker = torch_requirements(package, true);
  return allow_one_release(torch_requirements(package, false)) ||
         (!with_marker.empty() &&
          std::ranges::all_of(with_marker, [](const Requirement& one) { return allow_one_release({one}); }));
}

Findings check_torch(const LibrarySearch& search) {
  const auto& package = search.tree.tree().package;
  if (!package || !package->is_wheel()) return {};
  const TorchUse use = torch_use_of(search.tree.binaries());
  const std::string& label = package->local;
  const std::vector<Version> named = torches_in_label(label);
  Findings findings;
  if (!named.empty() &&
      std::ranges::none_of(named, [&](const Version& one) { return admits_torch(*package, one); })) {
    findings.push_back(
        about_package(search, "torch-label",
                      fmt::format("its label, {}, names torch {}, which its requirements rule out", label,
                                  to_string(named[0])),
                      "label it after the torch that built it, and require that one"));
  }
  if (use.cxx11_abi && contains(label, *use.cxx11_abi ? "cxx11abifalse" : "cxx11abitrue")) {
    findings.push_back(about_package(search, "torch-label",
                                     fmt::format("its label is {}, and {} calls torch {} the C++11 ABI",
                                                 label, use.file, *use.cxx11_abi ? "with" : "without"),
                                     "label it after torch._C._GLIBCXX_USE_CXX11_ABI"));
  }
  if (use.kind == TorchUse::Kind::cpp && !holds_torch_to_one_release(*package)) {
    findings.push_back(
        about_package(search, "torch-unpinned",
                      use.file + " calls torch's C++ API, which changes with each release, and the wheel "
                                 "lets pip install any of several",
                      fmt::format("require torch=={}.*; a variant with `torch` does so by itself",
                                  named.size() == 1 ? to_string(named[0]) : "MAJOR.MINOR")));
  }
  return findings;
}

}  // namespace cuship::audit
