#include "trial/reached_files.hpp"

#include <deque>
#include <set>

#include "init/build_files.hpp"

namespace cuship::trial {
namespace {

std::multimap<std::string, fs::path> files_by_name(const fs::path& source) {
  std::multimap<std::string, fs::path> files;
  std::error_code unreadable;
  fs::recursive_directory_iterator walk(source, fs::directory_options::skip_permission_denied);
  for (; walk != fs::recursive_directory_iterator(); ++walk) {
    const std::string name = to_text(walk->path().filename());
    if (name.starts_with('.')) walk.disable_recursion_pending();
    if (walk->is_regular_file(unreadable)) files.emplace(name, walk->path());
  }
  return files;
}

}  // namespace

void visit_reached_files(const fs::path& source, const std::vector<compiler::CompileCommand>& compiles,
                         const std::function<void(const ReachedFile&)>& visit) {
  const std::multimap<std::string, fs::path> files = files_by_name(source);
  std::deque<std::pair<fs::path, const compiler::CompileCommand*>> waiting;
  for (const compiler::CompileCommand& compile : compiles) waiting.emplace_back(compile.file, &compile);
  std::set<std::string> followed;
  for (; !waiting.empty(); waiting.pop_front()) {
    ReachedFile file{read_if_readable(waiting.front().first).value_or(""), {}, waiting.front().second};
    for (const std::string& header : init::includes_in(file.text)) {
      const std::string name = header.substr(header.rfind('/') + 1);
      if (!files.contains(name)) file.outside_headers.push_back(header);
      if (!followed.insert(name).second) continue;
      for (auto [own, end] = files.equal_range(name); own != end; ++own)
        waiting.emplace_back(own->second, file.compile);
    }
    visit(file);
  }
}

compiler::CompileLine for_inspection(const plan::Plan& plan, const compiler::CompileCommand& compile) {
  compiler::CompileLine line = compiler::read_compile_line(
      compile.is_cuda() ? compiler::with_archs(compile.argv, cuda::to_gencode_flags({plan.pins.archs.back()}))
                        : compile.argv);
  if (line.driver == compiler::Driver::msvc) return line;
  compiler::Arguments arguments = compiler::read_arguments(line.argv, line.driver);
  std::erase_if(arguments, [](const compiler::Argument& argument) {
    return argument.has(compiler::Option::dependencies);
  });
  line.argv = compiler::words_of(arguments);
  return line;
}

}  // namespace cuship::trial
