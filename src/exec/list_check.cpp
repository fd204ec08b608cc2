#include "exec/list_check.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/gates/source_set.hpp"
#include "base/mapped_file.hpp"
#include "binary/binary.hpp"
#include "compiler/clang_line.hpp"
#include "monitor/compile_names.hpp"

namespace cuship::exec {
namespace {

using ImageNames = std::set<std::string>;

ImageNames image_names_of(const cuda::ArchList& list) {
  ImageNames names;
  for (const cuda::Target& target : cuda::targets_of(list))
    names.insert(to_string(cuda::Target{target.kind, target.arch, target.arch}));
  return names;
}

/// How one binary's device code compares with the list.
struct Verdict {
  bool is_object = false;
  bool is_program = false;
  bool has_list = false;    ///< Some module was compiled for it.
  bool lacks_some = false;  ///< Some module lacks one of its images.
  ImageNames other;         ///< The images of a module that was not compiled for it.
};

Verdict verdict_on(const binary::Binary& binary, const cuda::ArchList& list) {
  Verdict verdict{.is_program = binary.role == binary::Role::executable};
  const ImageNames listed = image_names_of(list);
  const ImageNames with_cubins = image_names_of(compiler::as_clang_makes(list));
  for (const binary::Module& module : binary.modules) {
    if (module.linkage == binary::Linkage::linked && !module.has_kernels) continue;
    verdict.is_object =
        binary.role == binary::Role::object || (binary.role == binary::Role::device_code && !module.bare);
    ImageNames found;
    for (const binary::Image& image : module.images) found.insert(binary::image_name(image));
    ImageNames asked = listed;
    // A device link keeps no PTX, and a bare image is one of the list's at most.
    if (module.linkage == binary::Linkage::linked)
      std::erase_if(asked, [](const std::string& name) { return name.starts_with("compute_"); });
    const auto is_listed = [&](const binary::Image& image) {
      return has(list, image.arch, &cuda::ArchEntry::arch);
    };
    if (found == asked || found == with_cubins ||
        (module.bare && std::ranges::all_of(module.images, is_listed))) {
      verdict.has_list = true;
    } else {
      verdict.lacks_some = verdict.lacks_some || !std::ranges::includes(found, asked);
      verdict.other = found;
    }
  }
  return verdict;
}

std::optional<binary::Binary> own_binary_in(const fs::path& file) {
  try {
    const MappedFile mapped(file);
    std::optional<binary::Binary> binary = binary::read_binary(mapped.bytes());
    return binary && !binary->nvidia ? binary : std::nullopt;
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    return std::nullopt;  // The build has removed it, or it is not what its name says.
  }
}

/// Programs and libraries outside the build's folders are its tools and what it links to.
std::set<fs::path> logged_binaries(const plan::CompilePlan& plan) {
  const Strings fields = split_exactly(read_if_readable(plan.workspace.binary_log()).value_or(""), '\0');
  std::set<fs::path> files;
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    const fs::path folder = to_path(fields[i]);
    const fs::path file = (folder / to_path(fields[i + 1])).lexically_normal();
    const bool is_near = is_within(file, folder) || is_within(file, plan.source);
    if ((is_near || file.extension() == ".o") && !audit::is_in_python_package(file)) files.insert(file);
  }
  return files;
}

}  // namespace

Findings check_list_applied(const plan::CompilePlan& plan,
                            const std::vector<launcher::CompileRecord>& records, const Strings& strays) {
  const bool is_forced = plan.variant.force_archs;
  if (plan.pins.archs.empty() || (!is_forced && !plan.variant.file_archs.empty())) return {};
  std::set<fs::path> files = logged_binaries(plan);
  bool took_effect = false;
  for (const launcher::CompileRecord& record : records) {
    if (!record.cuda || record.exit_code != 0) continue;
    // Without force-archs a compile may keep its own list, and check_pins() reports that. So its object is
    // not read here.
    const fs::path object = monitor::object_path(record);
    files.erase(object);
    if (is_forced) files.insert(object);
    took_effect = took_effect || !is_forced || !fs::is_regular_file(object);
  }
  std::map<fs::path, Verdict> verdicts;
  for (const fs::path& file : files) {
    if (const auto binary = own_binary_in(file))
      took_effect |= (verdicts[file] = verdict_on(*binary, plan.pins.archs)).has_list;
  }

  // A library may be another project's, which the build only links to. That is likely if the list took
  // effect.
  std::map<std::pair<Severity, ImageNames>, Strings> groups;
  for (const auto& [file, verdict] : verdicts) {
    if (verdict.other.empty() ||
        (!verdict.is_object && (verdict.has_list || (took_effect && !verdict.lacks_some))))
      continue;
    const bool is_certain = is_forced && (verdict.is_object || verdict.is_program || !took_effect);
    groups[{is_certain ? Severity::error : Severity::warning, verdict.other}].push_back(
        to_text(file.lexically_proximate(plan.source)));
  }
  const std::string list = join(to_strings(plan.pins.archs), ";");
  Findings findings;
  for (const auto& [group, names] : groups) {
    findings.push_back(
        {Rule("archs-not-applied", group.first),
         fmt::format("{} was asked for, but the code in {} is {}", list, first_few(names, 3),
                     join({group.second.begin(), group.second.end()}, ", ")),
         "your build tool does not know that the list has changed, so clean the build and run it again; "
         "a compile with link-time optimisation, or of one bare image, keeps its own list"});
  }
  if (!is_forced || !findings.empty()) return findings;
  if (!strays.empty()) {
    return {{"archs-not-applied",
             fmt::format("{} was asked for, but cuship could not give it to the compile of {}", list,
                         first_few(strays, 3)),
             "have the build pass LD_PRELOAD and the CUSHIP_ variables on to its compilers"}};
  }
  if (took_effect) return {};
  return {
      {Rule("archs-not-applied", Severity::warning),
       fmt::format("{} was asked for, but the command compiled no CUDA file", list),
       "if it found its files up to date, they still have their old list: clean the build and run it again"}};
}

}  // namespace cuship::exec
