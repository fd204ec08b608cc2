#include "compiler/compile_line.hpp"

#include "base/system.hpp"
#include "compiler/clang_line.hpp"
#include "compiler/msvc_line.hpp"

namespace cuship::compiler {
namespace {

constexpr std::string_view source_extensions[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"};

constexpr std::string_view linked_extensions[] = {".o",  ".obj",   ".a",      ".lib",
                                                  ".so", ".cubin", ".fatbin", ".ptx"};
/// Parts of other tools' options than nvcc's, for uncacheable_option(). ccache knows the files of those in
/// the first list.
constexpr std::string_view fragments_for_ccache[] = {
    "=native",       "-fprofile-", "-fauto-profile",  "-fbranch-probabilities", "-specs",
    "-gsplit-dwarf", "-coverage",  "-ftest-coverage", "-fstack-usage",          "-serialize-diagnostics"};
constexpr std::string_view fragments_for_no_cache[] = {"-fplugin",
                                                       "-fpass-plugin",
                                                       "-fmodules",
                                                       "-include-pch",
                                                       "-fcallgraph-info",
                                                       "-fdump-",
                                                       "-fopt-info",
                                                       "-ftime-trace",
                                                       "-fsave-optimization-record",
                                                       "-fdiagnostics-format=sarif-file",
                                                       "-aux-info",
                                                       "-Wa,-a",
                                                       "-MJ",
                                                       ",@",
                                                       "-show-src"};

Driver driver_of(const std::string& program) {
  if (is_nvcc(program)) return Driver::nvcc;
  // x86_64-linux-gnu-g++-12 and the like.
  const Strings parts = split(replace_all(lower(to_text(to_path(program).filename())), ".exe", ""), "-");
  const Strings known = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  const bool gcc_like =
      std::any_of(parts.begin(), parts.end(), [&](const auto& part) { return has(known, part); });
  return gcc_like && !has(parts, "cl") ? Driver::gcc_like : Driver::other;
}

/// `arguments` start with the program's name.
Strings sources_in(const Arguments& arguments) {
  Strings sources;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string& name = arguments[i].value;
    if (arguments[i].is_input() && (has(source_extensions, lower(to_text(to_path(name).extension()))) ||
                                    (arguments[i - 1].is("-c") && has_option(arguments, "-x")))) {
      sources.push_back(name);
    }
  }
  // nvcc's -x holds for every input, whatever its name and place.
  const bool has_language = is_nvcc(arguments.front().value) && has_option(arguments, "-x");
  if (!sources.empty() || !has_language) return sources;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string& name = arguments[i].value;
    if (arguments[i].is_input() && name != "-" && !name.starts_with("/dev/")) sources.push_back(name);
  }
  return sources;
}

bool is_uncacheable(const Argument& argument, bool even_by_ccache = false) {
  const std::string text = join(argument.words, " ");
  const auto holds = [&](std::string_view part) { return contains(text, part); };
  const bool is_name = argument.is("-D") || argument.is_input() || argument.has(Option::path) ||
                       argument.has(Option::dependencies);
  const bool has_fragment =
      !is_name && (std::ranges::any_of(fragments_for_no_cache, holds) ||
                   (!even_by_ccache && std::ranges::any_of(fragments_for_ccache, holds)));
  if (argument.has(Option::uncacheable) || argument.words.back().starts_with('@') || has_fragment)
    return true;
  // ptxas and nvlink take nvcc's own --options-file.
  return argument.has(Option::passes_on) &&
         std::ranges::any_of(read_arguments(split(argument.value, " ,\"")),
                             [](const Argument& passed) { return is_uncacheable(passed); });
}

/// GCC and Clang also take assembly, Fortran, HIP and headers to precompile, which cuship leaves to them.
bool is_c_or_cpp(const Arguments& arguments, const std::string& source) {
  if (const auto language = option_value(arguments, "-x")) return language == "c" || language == "c++";
  const std::string extension = lower(to_text(to_path(source).extension()));
  return extension != ".cu" && has(source_extensions, extension);
}

/// With -S, Clang's device pass alone makes PTX, which is code.
bool makes_no_code(const Arguments& arguments) {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.has(Option::makes_no_code) &&
           !(argument.is("-S") && has_option(arguments, "--cuda-device-only"));
  });
}

/// The file of code that a command makes of its one source. Empty if it links, or names no plain file.
std::string output_of(const Arguments& arguments, const std::string& source) {
  const bool object = has_option(arguments, Option::compiles);
  if (makes_no_code(arguments) || !(object || has_option(arguments, Option::makes_one_image) ||
                                    has_option(arguments, Option::makes_fatbin)))
    return {};
  if (const auto named = option_value(arguments, "-o")) return named == "-" ? "" : *named;
  const bool is_only_input = std::ranges::count_if(arguments, &Argument::is_input) == 2;  // With the program.
  if (!object || !is_only_input || has_option(arguments, "-odir") ||
      has_option(arguments, Option::makes_one_image))
    return {};
  return to_text(to_path(source).stem()) + (on_windows ? ".obj" : ".o");
}

void apply_aliases(Argument& argument, const std::vector<PathAlias>& aliases) {
  const bool stands_alone = argument.is_input() || argument.words.size() == 2;
  if (argument.has(Option::passes_on) && stands_alone) {
    Argument passed = read_arguments({argument.value}, Driver::gcc_like).front();
    apply_aliases(passed, aliases);
    return argument.set_value(passed.words.front());
  }
  if (!stands_alone && !argument.has(Option::path)) return;
  const bool is_list = argument.has(Option::path) && argument.option->takes == Option::Takes::list;
  Strings paths = is_list ? split_exactly(argument.value, ',') : Strings{argument.value};
  for (std::string& path : paths) path = aliased(path, aliases);
  argument.set_value(join(paths, ","));
}

}  // namespace

CompileLine read_compile_line(const Strings& argv) {
  if (is_msvc_driver(argv.at(0))) return read_msvc_line(argv);
  CompileLine line{argv, driver_of(argv.at(0))};
  if (line.driver == Driver::other) {
    line.cuda = std::ranges::any_of(argv, is_nvcc);
    line.output = option_value(read_arguments(argv, syntax_of(argv)), "-o").value_or("");
    line.uncacheable_reason =
        to_text(to_path(argv[0]).filename()) + " is not a compiler that cuship can cache";
    return line;
  }
  const Arguments arguments = read_arguments(argv, line.driver);
  line.output = option_value(arguments, "-o").value_or("");
  const Strings sources = sources_in(arguments);
  line.cuda = !makes_no_code(arguments) && std::ranges::any_of(sources, [&](const std::string& source) {
    return CompileCommand{.file = to_path(source), .argv = line.argv}.is_cuda();
  });
  const bool is_ours = sources.size() == 1 && (line.cuda || is_c_or_cpp(arguments, sources[0]));
  const std::string output = is_ours ? output_of(arguments, sources[0]) : "";
  if (output.empty() || output.starts_with("/dev/") || sources[0].starts_with("/dev/")) {
    line.uncacheable_reason = "it does not compile one source to one object";
    return line;
  }
  line.source = sources[0];
  line.output = output;
  if (const auto option = uncacheable_option(argv, line.driver)) {
    line.uncacheable_reason = "it uses " + *option;
  } else if (on_windows && line.driver == Driver::nvcc) {
    line.uncacheable_reason = uncacheable_msvc_options_behind_nvcc(argv);
  }
  return line;
}

std::optional<std::string> uncacheable_option(const Strings& words, Driver driver) {
  const Arguments arguments = read_arguments(words, driver);
  const auto found =
      std::ranges::find_if(arguments, [](const Argument& argument) { return is_uncacheable(argument); });
  return found == arguments.end() ? std::nullopt : std::optional(join(found->words, " "));
}

bool suits_ccache(const CompileLine& line) {
  return line.driver == Driver::gcc_like && !line.cuda && !line.source.empty() &&
         std::ranges::none_of(read_arguments(line.argv, line.driver),
                              [](const Argument& argument) { return is_uncacheable(argument, true); });
}

bool passes_on_dependency_options(const CompileLine& line) {
  return std::ranges::any_of(read_arguments(line.argv, line.driver), [](const Argument& argument) {
    const std::string& word = argument.words.front();
    // On Windows the host compiler is MSVC, whose -MD and -MT choose a C runtime.
    return (!on_windows && has_option(passed_on_by(argument), Option::dependencies)) ||
           word == "-dependency-file" || word == "-Xpreprocessor" ||
           (word.starts_with("-Wp,") && contains(word, ",-M"));
  });
}

bool shows_its_command(const Strings& argv) {
  constexpr std::string_view fragments[] = {"record-command-line", "record-gcc-switches",  "-fembed-bitcode",
                                            "-fdebug-macro",       "missing-include-dirs", "-Weverything"};
  // Clang hashes its whole command into the names of a CUDA file's internal symbols.
  if (!clang_command_in(argv).empty() && read_compile_line(argv).cuda) return true;
  return std::ranges::any_of(argv, [&](const std::string& word) {
    return word == "-v" || word == "--verbose" ||
           std::ranges::any_of(fragments, [&](std::string_view part) { return contains(word, part); });
  });
}

bool records_source_lines(const Strings& argv) {
  const auto records = [](const Argument& argument) {
    const std::string& word = argument.words.front();
    return argument.is("-g") || argument.is("-G") || argument.is("-lineinfo") ||
           (argument.option == nullptr && (word.starts_with("-g") || word.starts_with("-fsanitize") ||
                                           word.starts_with("-flto") || word.ends_with("Z7")));
  };
  return std::ranges::any_of(read_arguments(argv, syntax_of(argv)), [&](const Argument& argument) {
    return records(argument) || std::ranges::any_of(passed_on_by(argument), records);
  });
}

std::map<std::string, Strings> options_by_name(const Strings& argv, Driver driver) {
  std::map<std::string, Strings> options;
  const auto before_value = [](const std::string& text) { return text.substr(0, text.find('=')); };
  for (const Argument& argument : read_arguments(argv, driver)) {
    if (argument.is_input() || argument.has(Option::only_output) || argument.has(Option::architecture))
      continue;
    std::string name = argument.option != nullptr ? std::string(argument.option->name)
                                                  : before_value(argument.words.front());
    if (argument.is("-D") || argument.is("-U")) name += before_value(argument.value);
    options[name].push_back(argument.option != nullptr ? argument.value : argument.words.front());
  }
  return options;
}

std::vector<CompileCommand> cuda_compiles_in(const Strings& argv, const fs::path& folder) {
  Arguments flags = read_arguments(with_ptx_default(argv, folder), syntax_of(argv));
  if (makes_no_code(flags)) return {};
  const Strings sources = sources_in(flags);
  const auto is_source_or_linked = [&](const Argument& argument) {
    const std::string& name = argument.value;
    return argument.is_input() && (has(sources, name) || contains(name, ".so.") ||
                                   has(linked_extensions, to_text(to_path(name).extension())));
  };
  flags.erase(std::remove_if(flags.begin() + 1, flags.end(), is_source_or_linked), flags.end());
  std::vector<CompileCommand> commands;
  for (const std::string& source : sources) {
    const CompileCommand command{folder, (folder / to_path(source)).lexically_normal(), "", words_of(flags)};
    if (command.is_cuda()) commands.push_back(command);
  }
  return commands;
}

std::optional<std::string> native_cpu_option(const Strings& argv) {
  std::optional<std::string> last;
  for (const std::string& word : split(join(argv, " "), " ,\"")) {
    const std::string option =
        word.starts_with("-X") || word.starts_with("--") ? word.substr(word.find('=') + 1) : word;
    if (option.starts_with("-march=") || option.starts_with("-mcpu=") || option == "-xHost") last = option;
  }
  return last && (contains(*last, "=native") || last == "-xHost") ? last : std::nullopt;
}

fs::path code_file_of(const CompileCommand& command) {
  const Arguments arguments = read_arguments(command.argv, syntax_of(command.argv));
  if (const auto named = option_value(arguments, "-o")) return command.folder / to_path(*named);
  const fs::path stem =
      command.folder / to_path(option_value(arguments, "-odir").value_or("")) / command.file.stem();
  for (const std::string kind : {"ptx", "cubin", "fatbin"}) {
    if (has_option(arguments, "-" + kind)) return fs::path(stem) += "." + kind;
  }
  if (has_option(arguments, Option::compiles)) return fs::path(stem) += on_windows ? ".obj" : ".o";
  return stem.parent_path() / (on_windows ? "a.exe" : "a.out");
}

std::vector<fs::path> static_inputs_of(const Strings& argv) {
  const Arguments arguments = read_arguments(argv, syntax_of(argv));
  std::vector<fs::path> inputs;
  Strings folders;
  Strings libraries;
  for (const Argument& argument : arguments) {
    if (argument.is("-L") || argument.is("-l"))
      std::ranges::move(argument.values(), std::back_inserter(argument.is("-L") ? folders : libraries));
    if (argument.is_input() && has(linked_extensions, to_text(to_path(argument.value).extension())) &&
        !argument.value.ends_with(".so"))
      inputs.push_back(to_path(argument.value));
  }
  for (const std::string& folder : folders) {
    for (const std::string& name : libraries)
      inputs.push_back(to_path(folder) / to_path(on_windows ? name + ".lib" : "lib" + name + ".a"));
  }
  return inputs;
}

bool compiles_for_native_cpu(const Strings& argv) {
  if (!native_cpu_option(argv)) return false;
  const Arguments arguments = read_arguments(argv, syntax_of(argv));
  const Strings sources = sources_in(arguments);
  return !makes_no_code(arguments) && !sources.empty() && !sources.front().starts_with("/dev/");
}

bool is_compiler_probe(const fs::path& path) {
  const auto is_scratch = [](const fs::path& folder) {
    return has(Strings{"CMakeTmp", "CMakeScratch", "CompilerIdCUDA", "meson-private"}, to_text(folder));
  };
  // Autoconf keeps confdefs.h only while it configures.
  return (path.stem() == "conftest" && fs::exists(path.parent_path() / "confdefs.h")) ||
         std::any_of(path.begin(), path.end(), is_scratch);
}

std::string aliased(const std::string& path, const std::vector<PathAlias>& aliases) {
  for (const auto& [real, alias] : aliases) {
    if (path == real || path.starts_with(real + "/")) return alias + path.substr(real.size());
  }
  return path;
}

Strings with_aliases(const Strings& argv, const std::vector<PathAlias>& aliases) {
  Arguments arguments = read_arguments(argv, driver_of(argv.at(0)));
  for (std::size_t i = 1; i < arguments.size(); ++i) apply_aliases(arguments[i], aliases);
  return words_of(arguments);
}

}  // namespace cuship::compiler
