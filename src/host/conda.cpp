#include "host/conda.hpp"

#include <fmt/format.h>

#include <deque>

#include "base/own_folder.hpp"
#include "base/process.hpp"
#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "cuda/toolkits.hpp"
#include "host/query.hpp"
#include "host/toolkit_layout.hpp"

namespace cuship::host {
namespace {

/// An installer wants a prefix that does not exist, so the prefix cannot be marked beforehand. This folder is
/// marked instead, and for as long as it exists the prefix is an unfinished install of cuship's.
fs::path downloads_for(const fs::path& prefix) {
  return prefix.parent_path() / (fs::path("downloads-for-") += prefix.filename());
}

/// The folder `name` in the cache, with a number after it if a folder that cuship did not make has that name.
fs::path prefix_named(const std::string& name) {
  for (int number = 1;; ++number) {
    fs::path prefix = installed_toolkits_folder() / (number == 1 ? name : fmt::format("{}-{}", name, number));
    const bool is_ours = !fs::is_symlink(prefix) &&
                         (is_present(prefix / installed_marker) || is_own_folder(downloads_for(prefix)));
    if ((is_ours || !fs::exists(fs::symlink_status(prefix))) && can_claim_folder(downloads_for(prefix)))
      return prefix;
  }
}

void run_conda(const fs::path& prefix, const CondaEnvironment& environment, const InstallLog& log) {
  const auto found = find_installer();
  if (!found) {
    throw Error(Failure::system,
                "installing " + environment.what + " needs micromamba, mamba or conda, and none is on PATH",
                "install micromamba, which is one file, or name it in MAMBA_EXE");
  }
  const fs::path& installer = *found;
  Command command{.argv = {to_text(installer), "create", "--yes", "--prefix", to_text(prefix),
                           "--override-channels", "--channel", "conda-forge"},
                  .env = {{"CONDA_REGISTER_ENVS", "false"}, {"MAMBA_REGISTER_ENVS", "false"}}};
  command.argv.insert(command.argv.end(), environment.packages.begin(), environment.packages.end());
  // Downloads are dropped afterwards, unless the user has a package cache of their own.
  if (!get_env("CONDA_PKGS_DIRS") && !get_env("MAMBA_ROOT_PREFIX")) {
    command.env["CONDA_PKGS_DIRS"] = to_text(downloads_for(prefix));
  }
  // Without a driver here, the solver would choose the builds for the CPU of PyTorch and its like.
  if (!get_env("CONDA_OVERRIDE_CUDA"))
    command.env["CONDA_OVERRIDE_CUDA"] = to_string(cuda::known_toolkits().back().version);
  const auto failure = run_installer(command, "Linking ", log);
  if (!failure) return;
  throw Error(
      Failure::system,
      fmt::format("{} could not install {}:\n  {}", to_text(installer.stem()), environment.what, *failure),
      "check the network, the free space, and that conda-forge has this version for this platform" +
          environment.advice);
}

}  // namespace

std::optional<fs::path> find_installer() {
  Strings names = {"micromamba", get_env("MAMBA_EXE").value_or(""), "mamba",
                   get_env("CONDA_EXE").value_or("")};
  // GitHub's hosted runners name their Miniconda in CONDA. On Windows it is not on PATH.
  if (const auto root = get_env("CONDA"))
    names.insert(names.end(), {*root + "/bin/conda", *root + "/Scripts/conda"});
  names.emplace_back("conda");
  for (const std::string& name : names) {
    if (auto program = name.empty() ? std::nullopt : find_program(name)) return program;
  }
  return std::nullopt;
}

std::optional<fs::path> installed_prefix(const std::string& name) {
  if (!is_present(installed_toolkits_folder())) return std::nullopt;
  fs::path prefix = prefix_named(name);
  return is_present(prefix / installed_marker) ? std::optional(std::move(prefix)) : std::nullopt;
}

std::optional<std::string> run_installer(const Command& command, std::string_view progress,
                                         const InstallLog& log) {
  log(native_line(without_secrets(command.argv)));
  std::deque<std::string> last_lines;
  const ProcessResult result = run(command, [&](std::string_view line) {
    if (trim(line).empty()) return;
    if (line.starts_with(progress)) log(line);
    last_lines.emplace_back(line);
    if (last_lines.size() > 15) last_lines.pop_front();
  });
  if (result.ok()) return std::nullopt;
  return join({last_lines.begin(), last_lines.end()}, "\n  ");
}

void install_from_conda_forge(const CondaEnvironment& environment, const InstallLog& log) {
  const auto install = [&](const fs::path& prefix, const fs::path& /*downloads*/) {
    run_conda(prefix, environment, log);
    if (environment.finish) environment.finish(prefix);
  };
  install_in_cache({environment.name, environment.is_installed, install, environment.packages}, log);
}

void install_in_cache(const Installation& installation, const InstallLog& log) {
  const auto is_installed = [&] {
    return installation.is_installed ? installation.is_installed()
                                     : installed_prefix(installation.name).has_value();
  };
  if (is_installed()) return;
  const FileLock lock(installed_toolkits_folder() / "install.lock",
                      [&] { log("waiting for another cuship to finish installing"); });
  if (is_installed()) return;

  // It is installed in place, because conda writes the path into some files.
  const fs::path prefix = prefix_named(installation.name);
  claim_folder(downloads_for(prefix));
  fs::remove(prefix / installed_marker);
  fs::remove_all(prefix);
  try {
    installation.install(prefix, downloads_for(prefix));
    write_file(prefix / installed_marker, join(installation.packages, "\n") + "\n");
    remove_own_folder(downloads_for(prefix));
  } catch (...) {
    std::error_code left_over;
    fs::remove_all(prefix, left_over);
    if (!left_over) remove_own_folder(downloads_for(prefix));
    throw;
  }
}

}  // namespace cuship::host
