#pragma once

#include <string_view>

#include "base/files.hpp"

namespace cuship::archive {

/// The formats that cuship writes.
enum class Format { zip, tar, tar_gz, tar_zst, tar_xz };

enum class Effort { fast, normal, best };

/// By the extension, in any letter case. Throws an input error for one that cuship cannot write.
Format format_of(const fs::path& file);

/// "fast", "default" or "best". Throws an input error for anything else.
Effort parse_effort(std::string_view text);

}  // namespace cuship::archive
