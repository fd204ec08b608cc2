#include "release/msvc_line.hpp"

namespace cuship::release {
namespace {

// Options are written here without their leading / or -, which MSVC takes alike.

constexpr std::string_view msvc_folder_options[] = {"external:I", "imsvc", "I"};
constexpr std::string_view msvc_valued_options[] = {"D", "U", "FI", "Fd", "Fo", "Fp", "Xclang"};

/// Options that write more than the object, or read files that /showIncludes leaves out.
constexpr std::string_view msvc_uncacheable_options[] = {"Yc",
                                                         "Yu",
                                                         "FA",
                                                         "Fa",
                                                         "FR",
                                                         "Fr",
                                                         "FU",
                                                         "doc",
                                                         "analyze",
                                                         "clr",
                                                         "ZW",
                                                         "ifc",
                                                         "interface",
                                                         "reference",
                                                         "headerUnit",
                                                         "exportHeader",
                                                         "scanDependencies",
                                                         "sourceDependencies",
                                                         "external:env",
                                                         "showIncludes:",
                                                         "fprofile-",
                                                         "clang:"};

std::string_view msvc_option_name(std::string_view word) {
  return word.starts_with('/') || word.starts_with('-') ? word.substr(1) : std::string_view{};
}

template <typename Names>
bool starts_with_any(std::string_view name, const Names& prefixes) {
  return std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::string msvc_obstacle(const Strings& options) {
  std::string debug_format;
  for (const std::string& word : options) {
    const std::string_view name = msvc_option_name(word);
    if (name == "Zi" || name == "ZI" || name == "Z7") debug_format = name;
    if (word.starts_with('@') || (name != "analyze-" && starts_with_any(name, msvc_uncacheable_options))) {
      return "it uses " + word;
    }
  }
  if (debug_format.empty() || debug_format == "Z7") return {};
  return "it uses /" + debug_format + ", which writes a shared PDB file; /Z7 can be cached";
}

bool names_source(const Strings& argv, std::size_t i) {
  const Strings extensions = {".c", ".cc", ".cpp", ".cxx"};
  if (!has(extensions, lower(to_text(to_path(argv[i]).extension())))) return false;
  // Only its place tells an absolute path of a cross build from an option.
  return msvc_option_name(argv[i]).empty() || argv[i - 1] == "--" || msvc_option_name(argv[i - 1]) == "c";
}

}  // namespace

bool is_msvc_driver(const std::string& program) {
  const std::string name = lower(program.substr(program.find_last_of("/\\") + 1));
  return name == "cl" || name == "cl.exe" || name.starts_with("clang-cl");
}

CompileLine read_msvc_line(const Strings& argv) {
  CompileLine line{argv, Driver::msvc};
  Strings sources;
  Strings options;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    const std::string_view name = msvc_option_name(argv[i]);
    if (has(msvc_folder_options, name) || has(msvc_valued_options, name)) {
      ++i;
    } else if (names_source(argv, i)) {
      sources.push_back(argv[i]);
    } else {
      options.push_back(argv[i]);
      if (name.starts_with("Fo")) line.output = name.substr(name.starts_with("Fo:") ? 3 : 2);
    }
  }
  const auto given = [&](const std::string& name) {
    return has(options, "/" + name) || has(options, "-" + name);
  };
  if (sources.size() != 1 || !given("c") || line.output.empty() || line.output.ends_with('\\') ||
      line.output.ends_with('/')) {
    line.obstacle = "it does not compile one source to one object";
    return line;
  }
  line.source = sources.front();
  line.obstacle =
      given("showIncludes") ? msvc_obstacle(options) : "it does not list its headers with /showIncludes";
  return line;
}

std::string msvc_obstacle_in_nvcc_line(const Strings& argv) {
  Strings passed_on;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    const std::string name = argv[i].substr(0, argv[i].find('='));
    std::string value;
    if (name == "-Xcompiler" || name == "--compiler-options") {
      value = name.size() < argv[i].size() ? argv[i].substr(name.size() + 1)
                                           : (i + 1 < argv.size() ? argv[++i] : "");
    } else if (starts_with_any(msvc_option_name(name), Strings{"Z", "Y"})) {
      value = name;  // With -forward-unknown-to-host-compiler.
    }
    for (const std::string& option : split(value, " ,\"")) passed_on.push_back(option);
  }
  // nvcc then chooses MSVC's debug format itself, and may choose this one.
  if (has(argv, "-g") || has(argv, "--debug")) passed_on.emplace_back("/Zi");
  return msvc_obstacle(passed_on);
}

Strings msvc_include_folders(const Strings& argv) {
  Strings folders;
  for (std::size_t i = 1; i < argv.size(); ++i) {
    const std::string_view name = msvc_option_name(argv[i]);
    for (const std::string_view option : msvc_folder_options) {
      if (!name.starts_with(option)) continue;
      if (name.size() > option.size()) {
        folders.emplace_back(name.substr(option.size()));
      } else if (i + 1 < argv.size()) {
        folders.push_back(argv[++i]);
      }
      break;
    }
  }
  return folders;
}

Strings shown_includes(std::string_view output) {
  constexpr std::string_view prefix = "Note: including file:";
  Strings files;
  for (const std::string& line : split(output, "\n")) {
    if (line.starts_with(prefix)) files.emplace_back(trim(std::string_view(line).substr(prefix.size())));
  }
  return files;
}

}  // namespace cuship::release
