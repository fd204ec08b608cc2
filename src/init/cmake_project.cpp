#include "init/build_files.hpp"
#include "init/cmake_text.hpp"

namespace cuship::init {
namespace {

/// What the CMake files say, in the order of reading.
struct CmakeFacts {
  Strings declared;      ///< Options and cache variables.
  Environment defaults;  ///< Of those.
  Environment assigned;  ///< Plain variables, which a user cannot choose, with their first value.
  Strings tested;        ///< Words in conditions.
  Strings cuda_guards;   ///< The conditions nearest around enable_language(CUDA).
  Strings arch_sources;  ///< Variables that an architecture list is taken from.
  Environment backends;  ///< Variables that are compared with "cuda" or offer it, with that word.
  Strings projects;
  Strings libraries;
  std::string fixed_archs;  ///< The words of the calls that fix architectures.
  bool installs = false;
  bool has_cuda_choice = false;
};

/// Empty if `name` holds a variable that has no plain value so far.
std::string expanded(std::string name, const CmakeFacts& facts) {
  if (!facts.projects.empty()) name = replace_all(name, "${PROJECT_NAME}", facts.projects.back());
  for (const auto& [variable, value] : facts.assigned) name = replace_all(name, "${" + variable + "}", value);
  return contains(name, "$") ? "" : name;
}

bool is_arch_list_name(const std::string& word) {
  return word == "CMAKE_CUDA_ARCHITECTURES" || word == "CUDA_ARCHITECTURES";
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
    if (call.name.starts_with("set") && is_arch_list_name(words[i]) && next.starts_with("${") &&
        next.find('}') == next.size() - 1) {
      facts.arch_sources.push_back(next.substr(2, next.size() - 3));
    }
  }
}

void note_backends(const CmakeCall& call, CmakeFacts& facts) {
  const Strings& words = call.arguments;
  facts.has_cuda_choice |= has(words, "cuda");
  for (std::size_t i = 2; i < words.size(); ++i) {
    if (lower(words[i]) != "cuda") continue;
    if (words[i - 1] == "STREQUAL") facts.backends.emplace(join(split(words[i - 2], "${}"), ""), words[i]);
    if (words[0] == "CACHE" && has(words, "STRINGS")) facts.backends.emplace(words[1], words[i]);
  }
}

/// Whether `call` gives nvcc architectures that a -D option does not overrule.
bool fixes_archs(const CmakeCall& call, const CmakeFacts& facts) {
  const Strings& words = call.arguments;
  if (has(words, "CACHE") && !has(words, "FORCE")) return false;
  const std::string text = join(words, " ");
  for (const char* flag : {"-gencode", "--generate-code", "--gpu-architecture", "-arch=sm_", "-arch sm_",
                           "-arch=compute_", "-arch=native"}) {
    if (call.name != "message" && contains(text, flag)) return true;
  }
  const auto list = std::find_if(words.begin(), words.end() - 1, is_arch_list_name);
  if (!call.name.starts_with("set") || list == words.end() - 1) return false;
  const std::string value = expanded(list[1], facts);
  return !value.empty() && (is_digit(value[0]) || value == "native" || value.starts_with("all"));
}

void note_driver_search(const Strings& words, ProjectTraits& traits) {
  for (const std::string name : {"cuda", "nvidia-ml"}) {
    for (const std::string& spelling : {name, "lib" + name, "lib" + name + ".so", "lib" + name + ".so.1"}) {
      if (has(words, spelling)) traits.driver_variables.emplace(words[0], "lib" + name + ".so");
    }
  }
}

/// An if(), loop or function that the reading is inside.
struct CmakeBlock {
  Strings condition;         ///< Empty after else().
  bool about_archs = false;  ///< As in if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES).
};

void read_cmake_file(const fs::path& file, CmakeFacts& facts, ProjectTraits& traits) {
  std::vector<CmakeBlock> blocks;
  for (const CmakeCall& call : cmake_calls(read_file(file))) {
    const Strings& words = call.arguments;
    if (call.name.starts_with("end") && !blocks.empty()) blocks.pop_back();
    if (call.name == "else" && !blocks.empty()) blocks.back().condition.clear();
    if (words.empty()) continue;
    if (has(Strings{"if", "foreach", "while", "function", "macro"}, call.name)) blocks.emplace_back();
    if ((call.name == "if" || call.name == "elseif") && !blocks.empty()) {
      blocks.back().condition = words;
      blocks.back().about_archs |= contains(join(words, " "), "CUDA_ARCH");
      facts.tested.insert(facts.tested.end(), words.begin(), words.end());
    } else if (call.name == "enable_language" && has(words, "CUDA") && !blocks.empty()) {
      if (blocks.back().condition.size() == 1) facts.cuda_guards.push_back(blocks.back().condition[0]);
    } else if (call.name == "project") {
      facts.projects.push_back(expanded(words[0], facts));
    } else if (call.name == "add_library" && !has(words, "INTERFACE") && !has(words, "OBJECT") &&
               !has(words, "IMPORTED")) {
      facts.libraries.push_back(expanded(words[0], facts));
    } else if (fixes_archs(call, facts) && std::ranges::none_of(blocks, &CmakeBlock::about_archs)) {
      for (const std::string& word : words) facts.fixed_archs += " " + word + " " + expanded(word, facts);
    }
    facts.installs |= call.name == "install" && has(words, "TARGETS");
    note_variables(call, facts);
    note_backends(call, facts);
    if (call.name == "find_library") note_driver_search(words, traits);
    if (call.name != "target_link_libraries" && call.name != "set" && call.name != "list") continue;
    for (const std::string& word : words) {
      note_libraries(word, traits.libraries);
      if (contains(word, "120a")) traits.profile = "broad-specific";
    }
  }
}

/// Whether a user can set `name`: the project declares it, or reads it without ever assigning it.
bool is_users(const std::string& name, const CmakeFacts& facts) {
  return !name.starts_with("CMAKE_") && !contains(name, "$") &&
         (has(facts.declared, name) || !facts.assigned.contains(name));
}

/// Conditions also hold operators, numbers and plain text.
bool is_variable_name(const std::string& word) {
  const Strings operators = {"NOT",      "AND",     "OR",    "DEFINED", "EXISTS",
                             "STREQUAL", "MATCHES", "EQUAL", "ON",      "OFF"};
  return word != lower(word) && !has(operators, word) &&
         std::ranges::all_of(word, [](char c) { return is_letter_or_digit(c) || c == '_'; });
}

Environment find_cuda_switch(const CmakeFacts& facts) {
  for (const std::string& guard : facts.cuda_guards) {
    if (has(facts.declared, guard) && is_users(guard, facts)) return {{guard, "ON"}};
  }
  for (const Strings* names : {&facts.declared, &facts.tested}) {
    for (const char* subject : switch_subjects) {
      for (const std::string& name : *names) {
        const auto on = switches_on(name, subject);
        // A lone word in a condition is more often a string to compare with than a variable.
        const bool variable = names == &facts.declared || contains(name, "_");
        if (on && variable && is_users(name, facts)) return {{name, *on ? "ON" : "OFF"}};
      }
    }
  }
  for (const auto& [name, choice] : facts.backends) {
    if (has(facts.declared, name) && is_users(name, facts)) return {{name, choice}};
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

}  // namespace

void read_cmake_project(const fs::path& folder, ProjectTraits& traits) {
  CmakeFacts facts;
  for (const fs::path& file : build_files(folder, {"CMakeLists.txt", ".cmake"})) {
    read_cmake_file(file, facts, traits);
  }
  if (!facts.projects.empty()) traits.name = facts.projects.front();
  traits.uses_cmake = true;
  traits.has_cuda_choice = facts.has_cuda_choice;
  traits.cuda_switch = find_cuda_switch(facts);
  traits.arch_variable = find_arch_variable(facts);
  traits.fixes_archs =
      traits.arch_variable.empty() && !facts.fixed_archs.empty() && !names_specific_arch(facts.fixed_archs);
  traits.driver_variables.emplace("CUDA_CUDA_LIBRARY", "libcuda.so");  // FindCUDA looks for it.
  for (const Strings* names : {&facts.declared, &facts.tested}) {
    std::ranges::copy_if(*names, std::back_inserter(traits.settable), [&](const std::string& name) {
      return is_variable_name(name) && is_users(name, facts) && !has(traits.settable, name);
    });
  }
  for (const std::string& name : facts.declared) {
    const bool tunes = lower(name) == lower(traits.name) + "_native";
    if (tunes && facts.defaults.at(name) != "off") traits.native_option = name;
  }
  if (facts.installs) return;
  // A library with the project's name is its product, and any programs are tests or demos.
  traits.stage = stage_built("*");
  for (const std::string& library : facts.libraries) {
    if (!library.empty() && lower(library) == lower(traits.name))
      traits.stage = stage_built("*" + library + ".*");
  }
}

}  // namespace cuship::init
