#include "release/compile_line.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/system.hpp"
#include "plan/sizing.hpp"
#include "release/msvc_line.hpp"

namespace cuship::release {
namespace {

/// Longer spellings come before their prefixes.
constexpr std::string_view folder_options[] = {"--include-path", "--system-include", "-isystem",
                                               "-iquote",        "-idirafter",       "-I"};
constexpr std::string_view file_options[] = {"--pre-include", "-include", "-imacros", "-MF", "-o"};
constexpr std::string_view other_valued_options[] = {
    "-MT", "-MQ", "-D", "-U", "-x", "-ccbin", "--compiler-bindir"};
constexpr std::string_view source_extensions[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"};

constexpr std::string_view linked_extensions[] = {".o",  ".obj",   ".a",      ".lib",
                                                  ".so", ".cubin", ".fatbin", ".ptx"};
/// With these, nvcc only reads the source.
constexpr std::string_view codeless_options[] = {"-M",
                                                 "-MM",
                                                 "--generate-dependencies",
                                                 "--generate-nonsystem-dependencies",
                                                 "-E",
                                                 "--preprocess",
                                                 "--dryrun",
                                                 "-dryrun"};

/// Options that write further files, or read files that the dependency list leaves out.
constexpr std::string_view uncacheable_options[] = {
    "--keep",   "-keep",   "-save-temps",    "--save-temps", "--time", "-time",
    "--dryrun", "-dryrun", "--options-file", "-optf",        "@"};
constexpr std::string_view uncacheable_fragments[] = {"=native",    "-fprofile-use", "-fauto-profile",
                                                      "-fplugin",   "-specs=",       "-gsplit-dwarf",
                                                      "--coverage", "-fmodules"};

Driver driver_of(const std::string& program) {
  if (plan::is_nvcc(program)) return Driver::nvcc;
  // x86_64-linux-gnu-g++-12 and the like.
  const Strings parts = split(replace_all(lower(to_text(to_path(program).filename())), ".exe", ""), "-");
  const Strings known = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  const bool gcc_like =
      std::any_of(parts.begin(), parts.end(), [&](const auto& part) { return has(known, part); });
  return gcc_like && !has(parts, "cl") ? Driver::gcc_like : Driver::other;
}

Strings respelled(const Strings& argv, Driver driver) {
  static const std::map<std::string, std::string> nvcc_long_forms = {
      {"--compile", "-c"},
      {"--device-c", "-dc"},
      {"--output-file", "-o"},
      {"--dependency-output", "-MF"},
      {"--dependency-target-name", "-MT"},
      {"--generate-dependencies-with-compile", "-MD"},
      {"--generate-nonsystem-dependencies-with-compile", "-MD"}};
  Strings words;
  for (const std::string& word : argv) {
    const auto equals = word.find('=');
    const auto known = nvcc_long_forms.find(word.substr(0, equals));
    if (driver == Driver::nvcc && known != nvcc_long_forms.end()) {
      words.push_back(known->second);
      if (equals != std::string::npos) words.push_back(word.substr(equals + 1));
    } else {
      words.push_back(word == "-MMD" ? "-MD" : word);
    }
  }
  return words;
}

bool takes_next_word(const std::string& word) {
  return has(folder_options, word) || has(file_options, word) || has(other_valued_options, word);
}

Strings sources_in(const Strings& argv) {
  Strings sources;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    if (takes_next_word(argv[i])) {
      ++i;
    } else if (!argv[i].starts_with('-') &&
               (argv[i - 1] == "-c" ||
                has(source_extensions, lower(to_text(to_path(argv[i]).extension()))))) {
      sources.push_back(argv[i]);
    }
  }
  return sources;
}

std::string obstacle_in(const CompileLine& line) {
  if (has(line.argv, "-MD") != !line.depfile.empty())
    return "its dependency file is not named with -MD and -MF";
  for (const std::string& word : line.argv) {
    const auto starts = [&](std::string_view option) { return word.starts_with(option); };
    const auto holds = [&](std::string_view part) { return contains(word, part); };
    if (std::any_of(std::begin(uncacheable_options), std::end(uncacheable_options), starts) ||
        (!word.starts_with("-D") &&
         std::any_of(std::begin(uncacheable_fragments), std::end(uncacheable_fragments), holds))) {
      return "it uses " + word;
    }
  }
  return on_windows && line.driver == Driver::nvcc ? msvc_obstacle_in_nvcc_line(line.argv) : "";
}

/// The length of the option that `word` joins to a path, as in -I/x or -isystem=/x. 0 if there is none.
template <typename Options>
std::size_t joined_option_length(const std::string& word, const Options& options) {
  for (const std::string_view option : options) {
    if (word.size() > option.size() && word.starts_with(option)) {
      return option.size() + (word[option.size()] == '=' ? 1 : 0);
    }
  }
  return 0;
}

/// nvcc splits option values at commas and hands them to a shell, so keep only plain characters.
std::string plain_token(const std::string& text) {
  std::string token;
  for (const char c : text) {
    const bool plain = is_letter_or_digit(c) || contains("./_-", std::string_view(&c, 1));
    token += plain ? std::string(1, c) : fmt::format("+{:02x}", static_cast<unsigned char>(c));
  }
  return token;
}

}  // namespace

CompileLine read_compile_line(const Strings& argv) {
  if (is_msvc_driver(argv.at(0))) return read_msvc_line(argv);
  CompileLine line{argv, driver_of(argv.at(0))};
  if (line.driver == Driver::other) {
    line.cuda = std::any_of(argv.begin(), argv.end(), plan::is_nvcc);
    line.output = plan::option_value(argv, {"-o"}).value_or("");
    line.obstacle = to_text(to_path(argv[0]).filename()) + " is not a compiler that cuship can cache";
    return line;
  }
  line.argv = respelled(argv, line.driver);
  line.output = plan::option_value(line.argv, {"-o"}).value_or("");
  line.depfile = plan::option_value(line.argv, {"-MF"}).value_or("");
  const Strings sources = sources_in(line.argv);
  line.cuda = std::any_of(sources.begin(), sources.end(), [&](const std::string& source) {
    return plan::CompileCommand{.file = to_path(source), .argv = line.argv}.is_cuda();
  });
  if (sources.size() == 1 && !line.output.empty() && (has(line.argv, "-c") || has(line.argv, "-dc"))) {
    line.source = sources[0];
    line.obstacle = obstacle_in(line);
  } else {
    line.obstacle = "it does not compile one source to one object";
  }
  return line;
}

std::vector<plan::CompileCommand> cuda_compiles_in(const Strings& argv, const fs::path& folder) {
  const Strings words = respelled(argv, Driver::nvcc);
  const Strings sources = sources_in(words);
  Strings flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (has(codeless_options, words[i])) return {};
    const bool is_value = i > 0 && (takes_next_word(words[i - 1]) || words[i - 1].starts_with("-X"));
    const bool is_linked =
        !words[i].starts_with('-') &&
        (has(linked_extensions, to_text(to_path(words[i]).extension())) || contains(words[i], ".so."));
    if (i == 0 || !(has(sources, words[i]) || (is_linked && !is_value))) flags.push_back(words[i]);
  }
  std::vector<plan::CompileCommand> commands;
  for (const std::string& source : sources) {
    const plan::CompileCommand command{folder, (folder / to_path(source)).lexically_normal(), "", flags};
    if (command.is_cuda() && !is_compiler_probe(command.file)) commands.push_back(command);
  }
  return commands;
}

bool is_compiler_probe(const fs::path& source) {
  const auto is_scratch = [](const fs::path& folder) {
    return folder == "CMakeTmp" || folder == "CMakeScratch" || folder == "meson-private";
  };
  const std::string stem = to_text(source.stem());
  return stem == "conftest" || stem.starts_with("CMakeCUDA") ||
         std::any_of(source.begin(), source.end(), is_scratch);
}

Strings with_aliases(const Strings& argv, const std::vector<PathAlias>& aliases) {
  Strings words = argv;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::size_t start = std::max(joined_option_length(words[i], folder_options),
                                       joined_option_length(words[i], file_options));
    const std::string path = words[i].substr(start);
    for (const auto& [real, alias] : aliases) {
      if (path != real && !path.starts_with(real + "/")) continue;
      words[i] = words[i].substr(0, start) + alias + path.substr(real.size());
      break;
    }
  }
  return words;
}

Strings without_nvcc_threads(const Strings& argv) {
  Strings words;
  for (std::size_t i = 0; i < argv.size(); ++i) {
    if (argv[i] == "-t" || argv[i] == "--threads") {
      ++i;
    } else if (!plan::nvcc_threads_in({argv[i]})) {
      words.push_back(argv[i]);
    }
  }
  return words;
}

Strings deterministic_nvcc_flags(const CompileLine& line, const Version& toolkit) {
  // The name of a temporary file, which holds the process id, ends up in the object's symbol table.
  Strings flags = {"--objdir-as-tempdir"};
  if (!line.cuda) return flags;
  // The source's real path is hashed into the names of anonymous namespaces.
  flags.push_back("-Xcudafe=--orig_src_path_name=" + plain_token(line.source));
  // A file with no ordinary external symbol otherwise gets a random one.
  if (toolkit >= Version{{13}} && !plan::option_value(line.argv, {"--frandom-seed", "-frandom-seed"})) {
    flags.push_back("--frandom-seed=" + plain_token(line.output));
  }
  return flags;
}

Strings include_folders(const Strings& argv) {
  if (!argv.empty() && is_msvc_driver(argv[0])) return msvc_include_folders(argv);
  Strings folders;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    if (has(folder_options, argv[i]) && i + 1 < argv.size()) {
      folders.push_back(argv[++i]);
    } else if (const std::size_t length = joined_option_length(argv[i], folder_options)) {
      folders.push_back(argv[i].substr(length));
    }
  }
  return folders;
}

Strings read_dependencies(std::string_view text) {
  Strings files;
  std::string word;
  bool past_target = false;
  const auto end_word = [&] {
    if (word.ends_with(':')) {
      past_target = true;
    } else if (past_target && !word.empty()) {
      files.push_back(word);
    }
    word.clear();
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char next = i + 1 < text.size() ? text[i + 1] : '\n';
    if ((text[i] == '\\' && (next == ' ' || next == '#')) || (text[i] == '$' && next == '$')) {
      word += text[++i];
    } else if (contains(" \t\r\n", text.substr(i, 1)) ||
               (text[i] == '\\' && (next == '\n' || next == '\r'))) {
      end_word();
    } else {
      word += text[i];
    }
  }
  end_word();
  return files;
}

}  // namespace cuship::release
