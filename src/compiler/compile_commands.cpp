#include "compiler/compile_commands.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/quoting.hpp"
#include "base/system.hpp"
#include "compiler/clang_line.hpp"
#include "compiler/response_files.hpp"

namespace cuship::compiler {
namespace {

CompileCommand read_entry(const Json& entry) {
  CompileCommand command;
  command.folder = to_path(entry.at("directory").get<std::string>());
  command.file = (command.folder / to_path(entry.at("file").get<std::string>())).lexically_normal();
  command.argv = expand_response_files(entry.contains("arguments")
                                           ? entry["arguments"].get<Strings>()
                                           : native_words(entry.at("command").get<std::string>()),
                                       command.folder)
                     .argv;
  if (is_clang_cuda(command.argv, command.file))
    command.argv = with_ptx_default(command.argv, command.folder);
  std::string named = option_value(read_arguments(command.argv, syntax_of(command.argv)), "-o").value_or("");
  for (const std::string& word : command.argv) {
    if (on_windows && word.starts_with("/Fo")) named = word.substr(3);
  }
  fs::path output = to_path(entry.value("output", named));
  if (output.is_absolute()) output = output.lexically_relative(command.folder);
  command.output = to_text(output);
  return command;
}

}  // namespace

bool CompileCommand::is_cuda() const {
  if (std::none_of(argv.begin(), argv.end(), is_nvcc)) return is_clang_cuda(argv, file);
  const auto language = option_value(read_arguments(argv), "-x");
  return language ? language == "cu" : file.extension() == ".cu";
}

std::vector<CompileCommand> read_compile_commands(const fs::path& file) {
  std::vector<CompileCommand> commands;
  try {
    for (const Json& entry : parse_json(read_file(file), to_text(file)))
      commands.push_back(read_entry(entry));
  } catch (const Json::exception&) {
    throw Error(Failure::input, "not a list of compile commands",
                "name the compile_commands.json that CMake writes with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                {to_text(file)});
  }
  return commands;
}

}  // namespace cuship::compiler
