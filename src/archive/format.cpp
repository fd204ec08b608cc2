#include "archive/format.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace cuship::archive {

Format format_of(const fs::path& file) {
  const std::string name = lower(to_text(file.filename()));
  if (name.ends_with(".zip")) return Format::zip;
  if (name.ends_with(".tar")) return Format::tar;
  if (name.ends_with(".tar.gz") || name.ends_with(".tgz")) return Format::tar_gz;
  if (name.ends_with(".tar.zst") || name.ends_with(".tzst")) return Format::tar_zst;
  if (name.ends_with(".tar.xz") || name.ends_with(".txz")) return Format::tar_xz;
  throw Error(Failure::input, "the extension names no format that cuship writes",
              "end the name in .zip, .tar.gz, .tar.zst, .tar.xz or .tar", {to_text(file)});
}

Effort parse_effort(std::string_view text) {
  const std::string word = lower(text);
  if (word == "fast") return Effort::fast;
  if (word == "default") return Effort::normal;
  if (word == "best") return Effort::best;
  throw Error(Failure::input, "unknown effort '" + std::string(text) + "'", "use fast, default or best");
}

}  // namespace cuship::archive
