#include "audit/scan/scan_names.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "archive/reader.hpp"
#include "base/library_name.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace cuship::audit {
namespace {

bool ends_with_one_of(std::string_view name, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

bool is_named_like_binary(std::string_view name) {
  return LibraryName(name).is_plain_shared_object() ||
         ends_with_one_of(name, {".dll", ".pyd", ".exe", ".cubin", ".fatbin"});
}

/// A linker script, or a binary for macOS or the web, none of which can hold CUDA code.
bool is_other_library(std::string_view head) {
  for (const std::string_view magic :
       {"\xCF\xFA\xED\xFE", "\xCE\xFA\xED\xFE", "\xCA\xFE\xBA\xBE", "/* GNU ld", "INPUT", "GROUP"}) {
    if (head.starts_with(magic)) return true;
  }
  return head.starts_with(std::string_view("\0asm", 4)) || contains(head, "\nINPUT") ||
         contains(head, "\nGROUP");
}

bool starts_like_binary(std::string_view head) {
  const auto format = binary::format_of(head);
  return format == binary::Format::elf || format == binary::Format::cubin || format == binary::Format::fatbin;
}

/// 7z, RAR, RPM or a cabinet.
bool starts_like_other_archive(std::string_view head) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(
      std::array{"7z\xBC\xAF\x27\x1C"sv, "Rar!\x1A\x07"sv, "\xED\xAB\xEE\xDB"sv, "MSCF\0\0\0\0"sv},
      [&](std::string_view magic) { return head.starts_with(magic); });
}

}  // namespace

std::optional<UnreadableReason> unreadable_reason(std::string_view file_name, std::string_view head,
                                                  std::string_view unpacked) {
  const std::string name = lower(file_name);
  if (name.starts_with("._")) return std::nullopt;  // The attributes that macOS stores beside a file.
  const bool compressed_binary = ends_with_one_of(name, {".gz", ".xz", ".zst", ".bz2"}) &&
                                 is_named_like_binary(name.substr(0, name.rfind('.')));
  if (compressed_binary || starts_like_binary(unpacked) || starts_like_other_archive(head) ||
      ends_with_one_of(name, {".7z", ".rar", ".rpm", ".msi", ".cab"})) {
    return UnreadableReason{"cuship does not read this kind of archive",
                            "unpack it, and audit what comes out", true};
  }
  const bool archive = archive::has_archive_name(name);
  if (!archive && (!is_named_like_binary(name) || is_other_library(head))) return std::nullopt;
  if (head.empty()) return UnreadableReason{"it is empty"};
  if (head.starts_with("version https://git-lfs")) {
    return UnreadableReason{"it is a Git LFS pointer, not the file", "run `git lfs pull`"};
  }
  if (archive) return UnreadableReason{"it is named like an archive, and is not one"};
  if (head.size() < 256 && contains(head, ".so") &&
      head.find_first_of(std::string_view("\0\n", 2)) == std::string_view::npos) {
    return UnreadableReason{"it is a link to " + std::string(head) + " that was unpacked as a text file",
                            "unpack the archive with a tool that restores links, or ship a tar"};
  }
  return UnreadableReason{"it is named like a binary, and is not one"};
}

}  // namespace cuship::audit
