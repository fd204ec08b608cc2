#include "trial/linked_libraries.hpp"

#include <set>

#include "audit/loader/system_libraries.hpp"
#include "base/process.hpp"
#include "cuda/libraries.hpp"

namespace cuship::trial {

Strings linked_libraries(const plan::Plan& plan, const std::vector<Strings>& links) {
  const auto& compiler = plan.facts.programs.compiler;
  if (on_windows || !compiler) return {};
  std::set<std::string> words;
  for (const Strings& link : links) words.insert(link.begin(), link.end());
  std::set<std::string> patterns;
  for (std::string word : words) {
    if (word.starts_with("-l"))
      word = capture({to_text(compiler->path), "-print-file-name=lib" + word.substr(2) + ".so"}).value_or("");
    std::error_code absent;
    const fs::path file = word.starts_with('/') ? fs::canonical(to_path(word), absent) : fs::path();
    if (is_within(file, plan.source) || is_within(file, plan.workspace.root)) continue;
    // The name that the loader asks for is that of the real file, up to its first number after .so.
    const std::string name = to_text(file.filename());
    const auto ending = name.find(".so.");
    if (ending == std::string::npos) continue;
    const std::string soname = name.substr(0, name.find('.', ending + 4));
    if (!audit::is_system_library(soname, Os::linux_os) && !audit::usual_provider(soname, Os::linux_os) &&
        cuda::find_library_file(soname) == nullptr)
      patterns.insert(name.substr(0, ending) + ".so*");
  }
  return {patterns.begin(), patterns.end()};
}

}  // namespace cuship::trial
