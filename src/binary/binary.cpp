#include "binary/binary.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "binary/amd_code.hpp"
#include "binary/ar.hpp"
#include "binary/bare_images.hpp"
#include "binary/cubin.hpp"
#include "binary/device_code.hpp"
#include "binary/device_links.hpp"
#include "binary/elf_file.hpp"

namespace cuship::binary {
namespace {

Binary read_bare_fatbin(std::string_view bytes, const ReadOptions& options) {
  Binary binary{.format = Format::fatbin, .role = Role::device_code};
  add_modules(binary, read_containers(bytes, 0, bytes.size()), options);
  return binary;
}

std::optional<Binary> read_bare_image(Format format, std::optional<Module> module) {
  if (!module) return std::nullopt;
  return Binary{.format = format, .role = Role::device_code, .modules = {std::move(*module)}};
}

/// Reads a binary of any format but a static library.
std::optional<Binary> read_single(std::string_view bytes, const ReadOptions& options) {
  const auto format = format_of(bytes);
  if (format == Format::elf) return with_device_code(bytes, read_elf(bytes), options);
  if (format == Format::coff) return with_device_code(bytes, read_coff_object(bytes), options);
  if (format == Format::pe && has_pe_signature(bytes))
    return with_device_code(bytes, read_pe(bytes), options);
  if (format == Format::fatbin) return read_bare_fatbin(bytes, options);
  if (format == Format::cubin) return read_bare_image(Format::cubin, read_cubin_module(bytes));
  if (format == Format::ptx) return read_bare_image(Format::ptx, read_ptx_module(bytes));
  if (format == Format::amd_bundle)
    return Binary{
        .format = Format::amd_bundle, .role = Role::device_code, .amd_targets = amd_targets_in(bytes)};
  return std::nullopt;
}

void add_member(Binary& library, const ArMember& member, const ReadOptions& options) {
  std::optional<Binary> object = read_single(member.content, options);
  if (!object) {
    // Import stubs and metadata hold no code. Bitcode and libraries within libraries may.
    if (registers_device_code(member.content) &&
        !member.content.starts_with(std::string_view("\0\0\xFF\xFF\0\0", 6))) {
      throw Error(Failure::input, "it has device code, in a form that can be read only once it is linked");
    }
    return;
  }
  library.padding_bytes += object->padding_bytes;
  library.uses_nvrtc = library.uses_nvrtc || object->uses_nvrtc;
  for (const std::string& target : object->amd_targets) {
    if (!has(library.amd_targets, target)) library.amd_targets.push_back(target);
  }
  if (!library.os) library.os = object->os;
  if (library.cpu.empty()) library.cpu = object->cpu;
  for (Module& module : object->modules) {
    module.member = member.name;
    module.offset += member.offset;
    library.modules.push_back(std::move(module));
  }
  for (const std::string& problem : object->problems) {
    library.problems.push_back(fmt::format("member {}: {}", member.name, problem));
  }
}

Binary read_static_library(std::string_view bytes, const ReadOptions& options) {
  if (bytes.starts_with(thin_ar_magic)) {
    throw Error(Failure::input, "it is a thin archive, which only names its objects",
                "audit the objects themselves");
  }
  Binary library{.format = Format::ar, .role = Role::static_library};
  const std::vector<ArMember> members = read_ar_members(bytes);
  for (const ArMember& member : members) {
    try {
      add_member(library, member, options);
    } catch (const Error& error) {
      if (error.failure() != Failure::input) throw;
      library.problems.push_back(fmt::format("member {}: {}", member.name, error.what()));
    }
  }
  connect_links_among_members(library, members);
  return library;
}

}  // namespace

bool Binary::defines(std::string_view symbol, std::string_view version) const {
  const auto is_exported = [&](std::string_view name) {
    return std::ranges::binary_search(exports, symbol_hash(name));
  };
  if (version.empty()) return is_exported(symbol);
  const std::string start = std::string(symbol) + "@";
  return is_exported(start + std::string(version)) || is_exported(start);
}

std::optional<Format> format_of(std::string_view head) {
  if (head.starts_with(elf_magic)) return is_cubin(head) ? Format::cubin : Format::elf;
  if (head.starts_with(fatbin_magic)) return Format::fatbin;
  if (head.starts_with(ar_magic) || head.starts_with(thin_ar_magic)) return Format::ar;
  if (starts_like_pe(head)) return Format::pe;
  if (starts_like_coff_object(head)) return Format::coff;
  if (starts_like_amd_bundle(head)) return Format::amd_bundle;
  if (starts_like_ptx(head)) return Format::ptx;
  return std::nullopt;
}

bool may_be_binary(std::string_view head) { return format_of(head).has_value(); }

std::optional<Binary> read_binary(std::string_view bytes, const ReadOptions& options) {
  if (format_of(bytes) == Format::ar) return read_static_library(bytes, options);
  std::optional<Binary> binary = read_single(bytes, options);
  if (binary) connect_links(*binary);
  return binary;
}

}  // namespace cuship::binary
