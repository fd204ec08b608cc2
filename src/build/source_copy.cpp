#include "build/source_copy.hpp"

#include "base/embedded.hpp"
#include "base/own_folder.hpp"
#include "base/quoting.hpp"
#include "probe/checkout.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> backend_script();
}

namespace cuship::build {

Findings copy_checkout(const plan::CompilePlan& plan, const probe::IsOutput& is_output, Log& log) {
  const plan::Source& source = plan.facts.source;
  const fs::path tree = plan.workspace.tree();
  remove_own_subfolder(tree);
  try {
    if (source.repository) probe::clone_at(*source.repository, source.commit, tree, false);
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    remove_own_subfolder(tree);
    log.check(
        {{"no-git-history", "the command cannot ask git for its version: " + error.findings().front().message,
          "if it needs to, build from a full clone, or hand it ${CUSHIP_VERSION} in `env`"}});
  }
  const fs::path dated = plan.workspace.copy_date();
  write_file(dated, "");
  fs::last_write_time(dated, fs::last_write_time(dated) - std::chrono::years(40));
  const fs::path top = source.work_tree.value_or(plan.source);
  return probe::copy_source_files(probe::list_source_files(top, is_output), top, tree,
                                  fs::last_write_time(dated));
}

void begin_wheel_build(const plan::CompilePlan& plan, const host::Python& python) {
  const plan::Workspace& workspace = plan.workspace;
  remove_own_subfolder(workspace.wheel_build());
  create_own_subfolder(workspace.wheel_temporaries());
  write_file(workspace.backend_script(), embedded::backend_script().at(0).text);
  // setuptools names its folder of objects after the Python, and an object's path is part of its key.
  write_file(workspace.setuptools_settings(), "[build]\nbuild_temp = build/temp\n");
  if (on_windows) return;
  // These are scripts, since through a link Python would not know its virtual environment.
  for (const std::string name : {"python", "python3", "pip", "pip3"}) {
    write_file(workspace.python_shims() / name, "#!/bin/sh\nexec " + shell_line({to_text(python.path)}) +
                                                    (name.starts_with("pip") ? " -m pip" : "") + " \"$@\"\n");
    fs::permissions(workspace.python_shims() / name, fs::perms::owner_all);
  }
}

}  // namespace cuship::build
