#include "release/stray_compiles.hpp"

#include <set>

#include "base/quoting.hpp"
#include "base/system.hpp"
#include "release/compile_line.hpp"

namespace cuship::release {

std::string StrayCompiles::flag() const {
  // nvcc splits the variable at spaces, and keeps any quotes as part of the name.
  const std::string path = to_text(log());
  return on_windows || !is_plain_word(path) ? "" : "--time=" + path + " ";
}

Strings StrayCompiles::sources() const {
  std::set<std::string> found;
  // One row for each phase: "source , phase , inputs , ...". cicc is the device compiler.
  for (const std::string& row : split(fs::exists(log()) ? read_file(log()) : "", "\n")) {
    const auto phase = row.find(" , cicc , ");
    if (phase == std::string::npos) continue;
    const fs::path source = to_path(trim(row.substr(0, phase))).lexically_normal();
    if (!is_compiler_probe(source)) found.insert(to_text(source));
  }
  return {found.begin(), found.end()};
}

}  // namespace cuship::release
