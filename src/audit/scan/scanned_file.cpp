#include "audit/scan/scanned_file.hpp"

#include <fmt/format.h>

#include "archive/reader.hpp"
#include "audit/scan/config_paths.hpp"
#include "audit/scan/scan_names.hpp"

namespace cuship::audit {

constexpr std::string_view replace_the_file = "replace it with a whole copy, or leave it out";

Finding unreadable_finding(const std::string& path, std::string_view reason, std::string_view fix) {
  return {"unreadable",
          fmt::format("cannot be audited: {}", reason),
          std::string(fix.empty() ? replace_the_file : fix),
          {path},
          path};
}

Finding unreadable_finding(const std::string& path, const Error& error) {
  if (error.failure() != Failure::input) throw error;
  const Finding& cause = error.findings().front();
  return unreadable_finding(path, cause.message, cause.fix);
}

bool ScannedFile::is_read_whole(std::string_view head) const {
  return binary::may_be_binary(head) || is_package_config(file.inner_path) ||
         file.inner_path.ends_with(".ptx");
}

void ScannedFile::read(std::string_view bytes, const binary::ReadOptions& options) {
  try {
    file.binary = binary::read_binary(bytes, options);
  } catch (const Error& error) {
    findings.push_back(unreadable_finding(file.path, error));
    return;
  }
  if (!file.binary) {
    if (is_package_config(file.inner_path))
      file.config_paths = absolute_paths_in_config(file.inner_path, bytes);
    return check_other_file(bytes);
  }
  if (const Strings& problems = file.binary->problems; !problems.empty()) {
    const std::string more = problems.size() > 1 ? fmt::format(" (and {} more)", problems.size() - 1) : "";
    findings.push_back(unreadable_finding(file.path, problems.front() + more));
  }
  if (file.binary->role == binary::Role::shared_library && options.depth != binary::Depth::layout)
    file.library_hash = std::hash<std::string_view>()(file.binary->nvidia ? file.binary->soname : bytes);
  // Only the program knows when it loads a PTX file.
  if (file.binary->format == binary::Format::ptx) file.binary->modules.at(0).registered = false;
}

void ScannedFile::check_other_file(std::string_view start) {
  const auto unreadable =
      unreadable_reason(archive::leaf_of(file.inner_path), start.substr(0, binary::sniff_size),
                        archive::decompressed_start(start));
  is_closed = unreadable && unreadable->is_closed;
  if (unreadable) findings.push_back(unreadable_finding(file.path, unreadable->reason, unreadable->fix));
}

}  // namespace cuship::audit
