#include "launcher/module_name.hpp"

#include <fmt/format.h>

#include "base/sha256.hpp"

namespace cuship::launcher {
namespace {

bool names_a_python(const std::string& folder) {
  return contains(folder, "cpython-3") || glob_match("temp.*-3.*", folder) || glob_match("cp3*", folder);
}

/// The part of a real path that is the same in every checkout and for every Python. Two paths may share it.
std::string lasting_part(const LauncherSettings& settings, const fs::path& file) {
  const fs::path workspace = resolved(settings.workspace);
  fs::path path = file;
  if (!is_within(file, workspace)) {
    path = to_path(compiler::aliased(to_text(file), settings.aliases));
    if (is_within(path, settings.workspace)) path = workspace / path.lexically_relative(settings.workspace);
  }
  const fs::path temporary = resolved(temporary_folder());
  const bool in_workspace = is_within(path, workspace);
  const bool is_temporary = is_within(path, temporary) && (!in_workspace || is_within(temporary, workspace));
  if (is_temporary || in_workspace) path = path.lexically_relative(is_temporary ? temporary : workspace);
  Strings parts = split_exactly(to_text(path), '/');
  if (is_temporary && parts.size() > 1) parts.front() = "<temporary>";
  parts.erase(std::remove_if(parts.begin(), parts.end() - 1, names_a_python), parts.end() - 1);
  return join(parts, "/");
}

/// Under `cuship exec` each compile may be a build of its own, so the command must tell it from the others.
/// Only include folders with temporary names are left out.
std::string command_identity(const compiler::CompileLine& line) {
  const fs::path temporary = temporary_folder();
  compiler::Arguments arguments =
      compiler::read_arguments(compiler::with_nvcc_variables(line.argv, current_environment()));
  std::erase_if(arguments, [&](const compiler::Argument& argument) {
    const fs::path folder = to_path(argument.value);
    return argument.has(compiler::Option::include_folder) && is_within(folder, temporary) &&
           !is_within(folder, fs::current_path());
  });
  std::error_code absent;
  const fs::path source = to_path(line.source);
  return cache::key_of(compiler::words_of(arguments)) +
         (fs::is_regular_file(source, absent) ? sha256(read_file(source)) : "");
}

/// The file that reserves `wanted` for `owner`. If another owner has the name, this is its next free number.
fs::path claim(const LauncherSettings& settings, const std::string& wanted, const fs::path& owner) {
  const fs::path folder = settings.module_names();
  const FileLock lock(folder / "lock");
  for (int number = 0;; ++number) {
    fs::path file = folder / sha256(fmt::format("{} {}", number, wanted)).substr(0, 32);
    if (!fs::exists(file)) write_file(file, to_text(owner));
    if (read_file(file) == to_text(owner)) return file;
  }
}

}  // namespace

ModuleClaim::ModuleClaim(const LauncherSettings& settings, const compiler::CompileLine& line) {
  const fs::path source = resolved(to_path(line.source));
  const fs::path output = resolved(to_path(line.output));
  std::string wanted;
  if (settings.in_place) {
    wanted = cache::key_of({to_text(output), command_identity(line)});
  } else {
    name_.source =
        to_text(claim(settings, settings.project + "/" + lasting_part(settings, source), source).filename());
    wanted = cache::key_of({name_.source, lasting_part(settings, output)});
  }
  seed_claim_ = claim(settings, wanted, output);
  name_.seed = "s" + to_text(seed_claim_.filename());  // nvcc would read a seed of digits alone as a number.
}

void ModuleClaim::keep() const { write_file(seed_claim_, ""); }

void forget_module_names(const LauncherSettings& settings) { remove_tree(settings.module_names()); }

Strings module_flags(const ModuleName& name, const compiler::CompileLine& line, const Version& toolkit) {
  Strings flags;
  if (!name.source.empty()) flags.push_back("-Xcudafe=--orig_src_path_name=" + name.source);
  if (toolkit >= Version{{13}} && !compiler::has_option(compiler::read_arguments(line.argv), "-frandom-seed"))
    flags.push_back("--frandom-seed=" + name.seed);
  return flags;
}

}  // namespace cuship::launcher
