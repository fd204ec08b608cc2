#include "config/survey.hpp"

#include <set>

#include "base/error.hpp"
#include "config/cmake_text.hpp"
#include "config/names.hpp"

namespace cuship::config {
namespace {

const Strings toolkit_libraries = {"cublas",   "cufft",  "curand", "cusolver",
                                   "cusparse", "nvjpeg", "nvrtc",  "npp"};

/// Other people's code, and code that a release does not build.
bool is_side_folder(const fs::path& folder) {
  const Strings names = {"third_party", "third-party", "thirdparty",   "3rdparty", "external", "extern",
                         "vendor",      "deps",        "node_modules", "test",     "tests",    "examples",
                         "samples",     "bench",       "benchmarks",   "docs"};
  const std::string name = lower(to_text(folder.filename()));
  std::error_code unreadable;
  return name.starts_with('.') || has(names, name) || fs::exists(folder / "CMakeCache.txt", unreadable) ||
         fs::exists(folder / "pyvenv.cfg", unreadable);
}

/// Files of these names or extensions, nearest the top first.
std::vector<fs::path> build_files(const fs::path& top, const Strings& kinds) {
  std::set<std::pair<int, fs::path>> found;
  fs::recursive_directory_iterator walk(top, fs::directory_options::skip_permission_denied);
  for (; walk != fs::recursive_directory_iterator(); ++walk) {
    const fs::path& path = walk->path();
    std::error_code broken;
    if (walk->is_directory(broken) && is_side_folder(path)) walk.disable_recursion_pending();
    if (walk->is_regular_file(broken) &&
        (has(kinds, to_text(path.filename())) || has(kinds, to_text(path.extension())))) {
      found.emplace(walk.depth(), path);
    }
  }
  std::vector<fs::path> files;
  files.reserve(found.size());
  for (const auto& [depth, path] : found) files.push_back(path);
  return files;
}

/// What the CMake files say, in the order of reading.
struct CmakeFacts {
  Strings declared;      ///< Options and cache variables.
  Environment defaults;  ///< Of those.
  Environment assigned;  ///< Plain variables, which a user cannot choose, with their first value.
  Strings tested;        ///< Words in conditions.
  Strings cuda_guards;   ///< The conditions nearest around enable_language(CUDA).
  Strings arch_sources;  ///< Variables that an architecture list is taken from.
  Strings projects;
  std::vector<std::pair<std::string, std::string>> targets;  ///< Unconditional ones, each with its pattern.
};

/// Empty if `name` holds a variable that has no plain value so far.
std::string expanded(std::string name, const CmakeFacts& facts) {
  if (!facts.projects.empty()) name = replace_all(name, "${PROJECT_NAME}", facts.projects.back());
  for (const auto& [variable, value] : facts.assigned) name = replace_all(name, "${" + variable + "}", value);
  return contains(name, "$") ? "" : name;
}

void note_variables(const CmakeCall& call, CmakeFacts& facts) {
  const Strings& words = call.arguments;
  const bool option = call.name == "option" || call.name == "cmake_dependent_option";
  if (option || (call.name == "set" && has(words, "CACHE") && !has(words, "INTERNAL"))) {
    facts.declared.push_back(words[0]);
    const std::size_t value = option ? 2 : 1;
    facts.defaults.emplace(words[0], value < words.size() ? lower(words[value]) : "off");
  } else if (call.name == "set" || call.name == "foreach") {
    facts.assigned.emplace(words[0], words.size() > 1 ? words[1] : "");
  }
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string& next = words[i + 1];
    if (call.name.starts_with("set") &&
        (words[i] == "CMAKE_CUDA_ARCHITECTURES" || words[i] == "CUDA_ARCHITECTURES") &&
        next.starts_with("${") && next.find('}') == next.size() - 1) {
      facts.arch_sources.push_back(next.substr(2, next.size() - 3));
    }
  }
}

void note_target(const CmakeCall& call, CmakeFacts& facts) {
  const Strings& words = call.arguments;
  for (const char* kind : {"IMPORTED", "ALIAS", "INTERFACE", "OBJECT", "EXCLUDE_FROM_ALL"}) {
    if (has(words, kind)) return;
  }
  const std::string name = expanded(words[0], facts);
  if (name.empty()) return;
  facts.targets.emplace_back(name, call.name == "add_library" ? "**/lib" + name + ".*" : "**/" + name);
}

void note_libraries(const std::string& word, Survey& survey) {
  const std::string text = lower(word);
  for (const std::string& library : toolkit_libraries) {
    const bool named = text == library || contains(text, "cuda::" + library) ||
                       text.starts_with("-l" + library) || text.starts_with("${cuda_" + library + "_lib");
    if (named && !has(survey.libraries, library)) survey.libraries.push_back(library);
    survey.links_cuda |= named && !contains(text, "static");
  }
  survey.links_cuda |= text == "cuda::cudart" || text == "cudart" || text == "-lcudart";
}

void read_cmake_file(const fs::path& file, CmakeFacts& facts, Survey& survey) {
  std::vector<Strings> blocks;
  for (const CmakeCall& call : cmake_calls(read_file(file))) {
    const Strings& words = call.arguments;
    if (call.name.starts_with("end") && !blocks.empty()) blocks.pop_back();
    if (call.name == "else" && !blocks.empty()) blocks.back().clear();
    if (words.empty()) continue;
    if (has(Strings{"if", "foreach", "while", "function", "macro"}, call.name)) blocks.emplace_back();
    if ((call.name == "if" || call.name == "elseif") && !blocks.empty()) {
      blocks.back() = words;
      facts.tested.insert(facts.tested.end(), words.begin(), words.end());
    } else if (call.name == "enable_language" && has(words, "CUDA") && !blocks.empty()) {
      if (blocks.back().size() == 1) facts.cuda_guards.push_back(blocks.back()[0]);
    } else if (call.name == "project") {
      facts.projects.push_back(expanded(words[0], facts));
    } else if ((call.name == "add_library" || call.name == "add_executable") && blocks.empty()) {
      note_target(call, facts);
    }
    survey.installs |= call.name == "install" && has(words, "TARGETS");
    note_variables(call, facts);
    if (call.name != "target_link_libraries" && call.name != "set" && call.name != "list") continue;
    for (const std::string& word : words) note_libraries(word, survey);
  }
}

/// Whether a user can set `name`: the project declares it, or reads it without ever assigning it.
bool is_users(const std::string& name, const CmakeFacts& facts) {
  return !name.starts_with("CMAKE_") && !contains(name, "$") &&
         (has(facts.declared, name) || !facts.assigned.contains(name));
}

/// The value that turns CUDA on, for a name like PROJECT_USE_CUDA or NO_GPU; empty for CUDA_FORCE_MMQ.
std::string switch_value(const std::string& name, const std::string& subject) {
  Strings words = split(lower(name), "_");
  if (std::erase(words, subject) != 1) return {};
  const auto negatives = std::erase_if(words, [](const std::string& word) {
    return has(Strings{"no", "disable", "without"}, word);
  });
  std::erase_if(words, [](const std::string& word) {
    return has(Strings{"use", "with", "enable", "enabled", "build", "support", "backend"}, word);
  });
  // What is left can only be the project's own prefix.
  const bool prefix_only = words.empty() || (words.size() == 1 && lower(name).starts_with(words[0] + "_") &&
                                             words[0] != "have" && words[0] != "has");
  if (!prefix_only) return {};
  return negatives > 0 ? "OFF" : "ON";
}

Environment find_cuda_switch(const CmakeFacts& facts) {
  for (const std::string& guard : facts.cuda_guards) {
    if (has(facts.declared, guard) && is_users(guard, facts)) return {{guard, "ON"}};
  }
  for (const Strings* names : {&facts.declared, &facts.tested}) {
    for (const char* subject : {"cuda", "gpu", "nvidia"}) {
      for (const std::string& name : *names) {
        const std::string value = switch_value(name, subject);
        // A lone word in a condition is more often a string to compare with than a variable.
        const bool variable = names == &facts.declared || contains(name, "_");
        if (!value.empty() && variable && is_users(name, facts)) return {{name, value}};
      }
    }
  }
  return {};
}

std::string find_arch_variable(const CmakeFacts& facts) {
  for (const std::string& name : facts.arch_sources) {
    if (is_users(name, facts)) return name;
  }
  for (const std::string& name : facts.declared) {
    const bool named = name.ends_with("CUDA_ARCHITECTURES") || name.ends_with("CUDA_ARCHS");
    if (named && is_users(name, facts)) return name;
  }
  return {};
}

void survey_cmake(const fs::path& folder, Survey& survey) {
  CmakeFacts facts;
  for (const fs::path& file : build_files(folder, {"CMakeLists.txt", ".cmake"})) {
    read_cmake_file(file, facts, survey);
  }
  if (!facts.projects.empty()) survey.name = facts.projects.front();
  survey.cuda_switch = find_cuda_switch(facts);
  survey.arch_variable = find_arch_variable(facts);
  for (const std::string& name : facts.declared) {
    const bool tunes = lower(name) == lower(survey.name) + "_native";
    if (tunes && facts.defaults.at(name) != "off") survey.native_option = name;
  }
  if (survey.installs || facts.targets.empty()) return;
  const auto main = std::find_if(facts.targets.begin(), facts.targets.end(), [&](const auto& target) {
    return lower(target.first) == lower(survey.name);
  });
  survey.outputs = {(main == facts.targets.end() ? facts.targets.front() : *main).second};
}

/// The files that the first rule, or the rules that it names, make with `-o`.
Strings default_outputs(const std::string& makefile) {
  Strings wanted;
  Strings outputs;
  std::string target;
  for (const std::string& line : split(replace_all(makefile, "\n\t", "\n>"), "\n")) {
    const auto colon = line.find(':');
    if (line.starts_with('>')) {
      const bool plain = target.find_first_of("$% ") == std::string::npos && !target.ends_with(".o");
      if (plain && has(wanted, target) && contains(line, " -o ") && !has(outputs, target))
        outputs.push_back(target);
    } else if (colon != std::string::npos && !has(line, '=') && line[0] != '.' && line[0] != '#') {
      target = trim(line.substr(0, colon));
      if (wanted.empty()) wanted = split(target + " " + line.substr(colon + 1), " \t");
    }
  }
  return outputs;
}

void survey_makefiles(const fs::path& folder, Survey& survey) {
  for (const fs::path& file : build_files(folder, {"Makefile", "GNUmakefile", "makefile", ".mk", ".am"})) {
    const std::string text = "\n" + read_file(file);
    if (file.parent_path() == folder && !file.has_extension()) {
      survey.installs = contains(text, "\ninstall:");
      if (!survey.installs) survey.outputs = default_outputs(text);
    }
    for (const std::string& word : split(text, " \t\r\n")) note_libraries(word, survey);
  }
}

}  // namespace

Survey survey_project(const fs::path& folder) {
  const auto holds = [&](const char* name) { return fs::exists(folder / name); };
  Survey survey;
  if (holds("CMakeLists.txt")) {
    survey_cmake(folder, survey);
  } else if (holds("pyproject.toml") || holds("setup.py")) {
    survey.system = BuildSystem::pip;
  } else if (holds("configure") || holds("Makefile") || holds("GNUmakefile") || holds("makefile")) {
    survey.system = holds("configure") ? BuildSystem::autotools : BuildSystem::make;
    survey_makefiles(folder, survey);
  } else {
    throw Error(Failure::input, "there is no CMakeLists.txt, Makefile, configure, pyproject.toml or setup.py",
                "run `cuship init` in the project's top folder", {to_text(folder)});
  }
  survey.name = to_name_part(survey.name.empty() ? to_text(folder.filename()) : survey.name);
  if (survey.name.empty()) survey.name = "project";
  return survey;
}

}  // namespace cuship::config
