#include "binary/binary.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "binary/ar.hpp"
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

Binary read_bare_cubin(std::string_view bytes) {
  const auto kernel = first_cubin_kernel(bytes);
  Binary binary{.format = Format::cubin, .role = Role::device_code};
  binary.modules.push_back({.name = kernel_name(kernel.value_or("")),
                            .has_kernels = kernel.has_value(),
                            .images = {describe_cubin(bytes)}});
  return binary;
}

/// Anything but a static library.
std::optional<Binary> read_single(std::string_view bytes, const ReadOptions& options) {
  const auto format = format_of(bytes);
  if (format == Format::elf) return with_device_code(bytes, read_elf(bytes), options);
  if (format == Format::coff) return with_device_code(bytes, read_coff_object(bytes), options);
  if (format == Format::pe && has_pe_signature(bytes))
    return with_device_code(bytes, read_pe(bytes), options);
  if (format == Format::fatbin) return read_bare_fatbin(bytes, options);
  if (format == Format::cubin) return read_bare_cubin(bytes);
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
    if (member.name == "debian-binary") {
      throw Error(Failure::input, "it is a Debian package",
                  "unpack it with `dpkg-deb -x` and audit the folder");
    }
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

std::optional<Format> format_of(std::string_view head) {
  if (head.starts_with(elf_magic)) return is_cubin(head) ? Format::cubin : Format::elf;
  if (head.starts_with(fatbin_magic)) return Format::fatbin;
  if (head.starts_with(ar_magic) || head.starts_with(thin_ar_magic)) return Format::ar;
  if (starts_like_pe(head)) return Format::pe;
  if (starts_like_coff_object(head)) return Format::coff;
  return std::nullopt;
}

bool may_be_binary(std::string_view head) { return format_of(head).has_value(); }

std::optional<Binary> read_binary(std::string_view bytes, const ReadOptions& options) {
  if (format_of(bytes) == Format::ar) return read_static_library(bytes, options);
  std::optional<Binary> binary = read_single(bytes, options);
  if (binary) connect_links(*binary);
  return binary;
}

std::string_view to_string(Format format) {
  constexpr std::string_view names[] = {"elf", "pe", "coff", "ar", "fatbin", "cubin"};
  return names[static_cast<int>(format)];
}

std::string_view to_string(Role role) {
  constexpr std::string_view names[] = {"executable", "shared-library", "object", "static-library",
                                        "device-code"};
  return names[static_cast<int>(role)];
}

}  // namespace cuship::binary
