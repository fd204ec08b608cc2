#include "config/release_names.hpp"

#include <fmt/format.h>

#include <set>

#include "config/names.hpp"
#include "config/variables.hpp"
#include "cuda/gpus.hpp"

namespace cuship::config {
namespace {

struct NamedFile {
  std::string name;
  Location place;
};

/// Which generations get a part depends on the toolkit, so all that the platform has are counted.
std::set<std::string> possible_parts(const Variant& variant) {
  std::set<std::string> names;
  for (const GpuGroup& group : variant.split) names.insert(group.name);
  if (!variant.splits_by_generation) return names;
  for (const int gpu : cuda::gpus_of_platform(to_string(variant.cpu), variant.os))
    names.insert(cuda::generation_of(gpu));
  for (const int gpu : cuda::resolve_gpus(variant.gpus)) names.insert(cuda::generation_of(gpu));
  return names;
}

std::vector<NamedFile> files_of(const Variant& variant, const Environment& names) {
  const std::string stem = stem_of(variant, names);
  std::vector<NamedFile> files;
  for (const std::string& format : variant.formats) {
    if (!is_archive_format(format)) continue;
    const std::string extension = "." + format;
    files.push_back({stem + extension, variant.place("archive-name")});
    if (variant.bundle_runtime == Bundling::companion)
      files.push_back({runtime_stem(stem) + extension, variant.place("archive-name")});
    for (const ExtraArchive& archive : variant.archives)
      files.push_back({stem_of(archive, variant, names) + extension, archive.location});
    for (const std::string& part : possible_parts(variant))
      files.push_back({part_stem(stem, part) + extension, variant.place("split")});
  }
  files.push_back({stem + ".manifest.json", variant.place("archive-name")});
  return files;
}

}  // namespace

Environment name_variables(const std::string& project, const std::string& version,
                           const std::string& variant) {
  return {{"CUSHIP_PROJECT", project}, {"CUSHIP_VERSION", version}, {"CUSHIP_VARIANT", variant}};
}

std::string stem_of(const Variant& variant, const Environment& names) {
  return expand(variant.archive_name.empty() ? "${CUSHIP_PROJECT}-${CUSHIP_VERSION}-${CUSHIP_VARIANT}"
                                             : variant.archive_name,
                names);
}

std::string stem_of(const ExtraArchive& archive, const Variant& variant, const Environment& names) {
  return archive.archive_name.empty() ? stem_of(variant, names) + "-" + archive.name
                                      : expand(archive.archive_name, names);
}

std::string as_archive_name(const YamlNode& node) {
  std::string name = as_line(node);
  const std::string sample = expand(name, name_variables("project", "1.0", "variant"));
  if (contains(sample, "$")) {
    throw mistake_at(node, fmt::format("'{}' has a variable that a name cannot use", name),
                     "use ${CUSHIP_PROJECT}, ${CUSHIP_VERSION} or ${CUSHIP_VARIANT}");
  }
  for (const std::string& format : archive_formats()) {
    if (lower(name).ends_with("." + format))
      throw mistake_at(node, fmt::format("'{}' has an extension", name), "leave it out: `formats` gives it");
  }
  check_name_part(sample, node.location);
  return name;
}

void check_release_names(const Matrix& matrix, Mistakes& mistakes) {
  const Project& project = matrix.project;
  std::map<std::string, std::string> writers;  // Names that differ only in case share a file on Windows.
  for (const Variant& variant : matrix.variants) {
    const Environment names =
        name_variables(project.name, project.version.empty() ? "VERSION" : project.version, variant.name);
    for (const auto& [name, place] : files_of(variant, names)) {
      const auto [first, fresh] = writers.emplace(lower(name), variant.name);
      if (fresh) continue;
      mistakes.add(place,
                   first->second == variant.name
                       ? fmt::format("the variant '{}' would write {} twice", variant.name, name)
                       : fmt::format("the variants '{}' and '{}' would both write {}", first->second,
                                     variant.name, name),
                   "give each archive a name of its own, as ${CUSHIP_VARIANT} in `archive-name` does");
      break;
    }
  }
}

}  // namespace cuship::config
