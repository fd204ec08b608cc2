#include "plan/compile_commands.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/quoting.hpp"
#include "base/system.hpp"

namespace cuship::plan {
namespace {

void expand_into(Strings& words, const Strings& argv, const fs::path& folder, int depth) {
  for (std::size_t i = 0; i < argv.size(); ++i) {
    const std::string& word = argv[i];
    const bool apart = (word == "--options-file" || word == "-optf") && i + 1 < argv.size();
    std::string name;
    if (apart) name = argv[i + 1];
    if (word.starts_with('@')) name = word.substr(1);
    if (word.starts_with("--options-file=") || word.starts_with("-optf="))
      name = word.substr(word.find('=') + 1);
    if (name.empty() || depth > 8 || !fs::is_regular_file(folder / to_path(name))) {
      words.push_back(word);
      continue;
    }
    expand_into(words, native_words(read_file(folder / to_path(name))), folder, depth + 1);
    if (apart) ++i;
  }
}

CompileCommand read_entry(const Json& entry) {
  CompileCommand command;
  command.folder = to_path(entry.at("directory").get<std::string>());
  command.file = (command.folder / to_path(entry.at("file").get<std::string>())).lexically_normal();
  command.argv =
      expand_option_files(entry.contains("arguments") ? entry["arguments"].get<Strings>()
                                                      : native_words(entry.at("command").get<std::string>()),
                          command.folder);
  std::string named = option_value(command.argv, {"-o"}).value_or("");
  for (const std::string& word : command.argv) {
    if (on_windows && word.starts_with("/Fo")) named = word.substr(3);
  }
  fs::path output = to_path(entry.value("output", named));
  if (output.is_absolute()) output = output.lexically_relative(command.folder);
  command.output = to_text(output);
  return command;
}

}  // namespace

bool is_nvcc(const std::string& program) { return lower(to_text(to_path(program).stem())) == "nvcc"; }

bool CompileCommand::is_cuda() const {
  if (std::none_of(argv.begin(), argv.end(), is_nvcc)) return false;
  const auto language = option_value(argv, {"-x", "--x"});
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

Strings expand_option_files(const Strings& argv, const fs::path& folder) {
  Strings words;
  expand_into(words, argv, folder, 0);
  return words;
}

Strings with_nvcc_variables(Strings argv, const Environment& environment) {
  for (const std::string name : nvcc_variables) {
    if (!environment.contains(name)) continue;
    const Strings words = native_words(environment.at(name));
    argv.insert(name == "NVCC_APPEND_FLAGS" || argv.empty() ? argv.end() : argv.begin() + 1, words.begin(),
                words.end());
  }
  return argv;
}

std::optional<std::string> option_value(const Strings& argv, const Strings& names) {
  std::optional<std::string> value;
  for (std::size_t i = 0; i < argv.size(); ++i) {
    const auto equals = argv[i].find('=');
    if (!has(names, argv[i].substr(0, equals))) continue;
    if (equals != std::string::npos) {
      value = argv[i].substr(equals + 1);
    } else if (i + 1 < argv.size()) {
      value = argv[++i];
    }
  }
  return value;
}

}  // namespace cuship::plan
