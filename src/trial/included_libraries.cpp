#include "trial/included_libraries.hpp"

#include "compiler/inspection.hpp"
#include "init/build_files.hpp"
#include "plan/commands.hpp"
#include "trial/reached_files.hpp"

namespace cuship::trial {
namespace {

/// A file that cannot be preprocessed yet is taken to include the header: a library too many costs a
/// download, and one too few the build.
bool really_includes(const plan::Plan& plan, const compiler::CompileCommand& compile,
                     const std::string& header) {
  const TempFolder texts(plan.workspace.root);
  const ProcessResult result = run(plan::command_for(
      plan, {.argv = compiler::preprocessing_command(for_inspection(plan, compile), texts.path()),
             .folder = compile.folder}));
  const std::string marker_end = header.substr(header.rfind('/') + 1) + '"';
  bool is_included = !result.ok() || contains(result.output, marker_end);
  for (const fs::path& text : fs::directory_iterator(texts.path()))
    is_included = is_included || contains(read_file(text), marker_end);
  return is_included;
}

}  // namespace

Strings included_libraries(const plan::Plan& plan, const std::vector<compiler::CompileCommand>& compiles) {
  // If this many of the files that name a library's header do not include it, the others are taken not to.
  constexpr int most_asked = 6;
  Strings libraries;
  std::map<std::string, int> asked;
  visit_reached_files(plan.source, compiles, [&](const ReachedFile& file) {
    for (const std::string& header : file.outside_headers) {
      const std::string library = init::library_of_include(header);
      if (!library.empty() && !has(libraries, library) && ++asked[library] <= most_asked &&
          really_includes(plan, *file.compile, header))
        libraries.push_back(library);
    }
  });
  return libraries;
}

}  // namespace cuship::trial
