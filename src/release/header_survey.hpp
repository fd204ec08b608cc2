#pragma once

// ccache's depend mode hashes the files that a compile read. It cannot see a file that would be read now
// and was not then, nor one that the assembler reads. This survey of the project covers both.

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "release/compile_line.hpp"

namespace cuship::release {

struct HeaderSurvey {
  /// Of the names of the files that could hide another header, or that a __has_include asks for. It is part
  /// of every cache key, and changes only when such a file comes or goes.
  std::string digest;
  Strings incbin_files;  ///< The names, without folders, of files that use .incbin.
};

struct SurveyRequest {
  std::vector<fs::path> folders;  ///< The project's include and source folders; searched to any depth.
  std::vector<fs::path> skipped;  ///< Not entered from above.
  Strings system_folders;
  std::vector<PathAlias> aliases;  ///< Make the digest the same in every checkout.
};

HeaderSurvey survey_headers(const SurveyRequest& request);

}  // namespace cuship::release
