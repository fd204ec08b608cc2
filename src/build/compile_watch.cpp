#include "build/compile_watch.hpp"

#include <set>

#include "base/quoting.hpp"
#include "compiler/compile_line.hpp"
#include "plan/watching.hpp"

namespace cuship::embedded {
std::string_view interceptor_library();
std::string_view watcher_library();
}  // namespace cuship::embedded

namespace cuship::build {
namespace {

/// Neither LD_PRELOAD nor NVCC_PREPEND_FLAGS can hold a path with a space, and quotes do not help.
fs::path plain_temporary_folder() {
  const fs::path usual = fs::absolute(temporary_folder());
  return on_windows || (is_plain_word(to_text(usual)) && !contains(to_text(usual), ":")) ? usual : "/tmp";
}

}  // namespace

CompileWatch::CompileWatch(const plan::Workspace& workspace) : folder_(plain_temporary_folder()) {
  if constexpr (!on_windows) {
    // The libraries themselves are in the workspace, since programs may not be run from a temporary folder.
    write_file(workspace.interceptor(), embedded::interceptor_library());
    fs::create_symlink(workspace.interceptor(), folder_.path() / plan::interceptor_name);
    write_file(workspace.watcher(), embedded::watcher_library());
    fs::create_symlink(workspace.watcher(), watcher());
  }
}

plan::Step CompileWatch::watched(const plan::Step& step) const {
  return plan::filled_in(step, plan::temporary_placeholder, to_text(folder_.path()));
}

std::string CompileWatch::stray_flag() const { return plan::nvcc_log_flag(to_text(folder_.path())); }

fs::path CompileWatch::watcher() const { return on_windows ? fs::path() : folder_.path() / "watcher.so"; }

Strings CompileWatch::stray_sources() const {
  const fs::path log = folder_.path() / plan::nvcc_log_name;
  std::set<std::string> found;
  // One row for each phase: "source , phase , inputs , ...". cicc is the device compiler.
  for (const std::string& row : split(fs::exists(log) ? read_file(log) : "", "\n")) {
    const auto phase = row.find(" , cicc , ");
    if (phase == std::string::npos) continue;
    const fs::path source = to_path(trim(row.substr(0, phase))).lexically_normal();
    if (!compiler::is_compiler_probe(source)) found.insert(to_text(source));
  }
  return {found.begin(), found.end()};
}

}  // namespace cuship::build
