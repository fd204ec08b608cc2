#pragma once

// An entry as it lies in a file or in a remote store:
//
//   8 bytes    "cuship", a zero, and the version of this layout
//   64 bytes   the entry's name, so that one which is handed over in place of another is noticed
//   the rest   one Zstandard frame of the value, with its size and its checksum

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace cuship::cache {

/// One key for several texts, whose bounds count too.
std::string key_of(const Strings& parts);

/// Whether `name` is 64 hexadecimal digits, as the name of every entry is.
bool is_entry_name(std::string_view name);

std::string packed_entry(const std::string& name, std::string_view value);
/// The value. Nothing if the bytes are damaged, or belong to another name.
std::optional<std::string> unpacked_entry(const std::string& name, std::string_view bytes);

}  // namespace cuship::cache
