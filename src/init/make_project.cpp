// Make and autotools.

#include "base/quoting.hpp"
#include "init/build_files.hpp"

namespace cuship::init {
namespace {

const Strings makefile_kinds = {"Makefile", "GNUmakefile", "makefile", ".mk"};

struct MakeVariable {
  std::string name;
  Strings value;
};

/// Every assignment outside a recipe.
std::vector<MakeVariable> make_variables(const std::string& text) {
  std::vector<MakeVariable> variables;
  for (const std::string& line : split_exactly(text, '\n')) {
    const auto equals = line.find('=');
    if (line.starts_with('\t') || equals == std::string::npos) continue;
    Strings names = split(line.substr(0, equals), " \t:?+");
    std::erase(names, "export");
    if (names.size() == 1) variables.push_back({names[0], split(line.substr(equals + 1), " \t")});
  }
  return variables;
}

/// The variable that a conditional tests to turn CUDA on, with its value. Empty if there is none.
Environment make_switch(const std::string& text, const std::vector<MakeVariable>& variables) {
  const Strings on = {"1", "yes", "true", "on", "y"};
  const Strings off = {"0", "no", "false", "off", "n"};
  for (const std::string& line : split(text, "\n")) {
    const Strings words = split(line, " \t$(){},\"'");
    if (words.size() < 2 || !has(Strings{"ifdef", "ifeq", "ifneq"}, words[0])) continue;
    const std::string& name = words[1];
    const auto is_switch = [&](const char* subject) { return switches_on(name, subject).value_or(false); };
    // A variable with a value such as /usr/local/cuda names a place, and is no switch.
    const auto holds_more = [&](const MakeVariable& variable) {
      const std::string value = lower(join(variable.value, " "));
      return variable.name == name && !value.empty() && !has(on, value) && !has(off, value);
    };
    if (std::ranges::none_of(switch_subjects, is_switch) || std::ranges::any_of(variables, holds_more))
      continue;
    if (words[0] == "ifdef" || (words.size() == 3 && words[2] == "0")) return {{name, "1"}};
    if (words.size() == 3 && has(on, lower(words[2]))) return {{name, words[2]}};
  }
  return {};
}

/// The first target of each rule, in order, less make's special ones and patterns.
Strings make_goals(const std::string& text) {
  Strings goals;
  for (const std::string& line : split_exactly(text, '\n')) {
    const Strings targets = split(line.substr(0, line.find(':')), " \t");
    const bool is_rule = has(line, ':') && !has(line, '=') && !line.starts_with('\t') && !targets.empty();
    if (is_rule && !targets[0].starts_with('.') && !has(targets[0], '%')) goals.push_back(targets[0]);
  }
  return goals;
}

bool is_cuda_goal(const std::string& goal) {
  const std::string name = lower(goal);
  const bool builds =
      std::ranges::none_of(Strings{"clean", "test", "check", "run", "install", "docker", "debug", "."},
                           [&](const std::string& word) { return contains(name, word); });
  return is_plain_word(goal) && builds &&
         (contains(name, "cuda") || contains(name, "gpu") || name.ends_with("cu"));
}

/// Overrules each variable that holds the path of a toolkit, which may not be the pinned one, or of its nvcc,
/// which would pass the launcher by.
Strings toolkit_overrides(const std::vector<MakeVariable>& variables) {
  Strings overrides;
  for (const auto& [name, value] : variables) {
    if (value.size() != 1 && (value.size() != 3 || value[1] != "-ccbin")) continue;
    const bool is_root = glob_match("/usr/local/cuda*", value[0]) || glob_match("/opt/cuda*", value[0]);
    const std::string setting = name + (is_root ? "=${CUDA_HOME}" : "=${NVCC}");
    if ((is_root || value[0].ends_with("/nvcc")) && !has(overrides, setting)) overrides.push_back(setting);
  }
  return overrides;
}

/// What makes `make install` write to the stage. Empty if it cannot, and would write to this machine.
Strings install_arguments(const std::string& text) {
  const auto uses = [&](const std::string& name) {
    return contains(text, "$(" + name + ")") || contains(text, "${" + name + "}");
  };
  if (!contains(text, "\ninstall:") && !contains(text, "\ninstall :")) return {};
  const bool has_root = uses("DESTDIR");
  Strings arguments = has_root ? Strings{"DESTDIR=${CUSHIP_STAGE}"} : Strings{};
  for (const std::string name : {"PREFIX", "prefix"}) {
    if (uses(name)) arguments.push_back(name + (has_root ? "=" : "=${CUSHIP_STAGE}"));
  }
  return arguments;
}

/// The first argument of each call of an Autoconf macro.
Strings first_arguments(const std::string& text, const std::string& macro) {
  Strings found;
  for (auto at = text.find(macro + "("); at != std::string::npos; at = text.find(macro + "(", at + 1)) {
    const auto start = at + macro.size() + 1;
    found.push_back(join(split(text.substr(start, text.find_first_of(",)", start) - start), "[] \t\n"), " "));
  }
  return found;
}

void note_script(const std::string& text, ProjectTraits& traits) {
  note_script_libraries(text, traits.libraries);
  traits.fixes_archs = !chooses_archs_well(text);
}

}  // namespace

void read_make_project(const fs::path& folder, ProjectTraits& traits) {
  const std::string text = script_text(folder, makefile_kinds);
  const std::vector<MakeVariable> variables = make_variables(text);
  note_script(text, traits);

  Strings make = toolkit_overrides(variables);
  make.insert(make.begin(), "make");
  traits.cuda_switch = make_switch(text, variables);
  const Strings goals = make_goals(script_text(folder, makefile_kinds, true));
  std::ranges::copy_if(goals, std::back_inserter(traits.cuda_goals), is_cuda_goal);
  // The list is given on the command line, where it wins over the Makefile's own.
  if (contains(text, "NVCC_GENCODE")) make.emplace_back("NVCC_GENCODE=${NVCC_GENCODE}");
  traits.commands = {make};
  // Without a goal make takes the first, which may be only an object.
  if (has(goals, "all") && goals.front().ends_with(".o")) traits.commands[0].emplace_back("all");

  const Strings install = install_arguments(script_text(folder, makefile_kinds, true));
  if (install.empty()) {
    traits.stage = stage_built("*");
    return;
  }
  make.insert(make.begin() + 1, "install");
  make.insert(make.end(), install.begin(), install.end());
  traits.commands.push_back(make);
}

void read_autotools_project(const fs::path& folder, ProjectTraits& traits) {
  const std::string text = script_text(folder, {"configure.ac", ".am"});
  note_script(text, traits);
  if (const Strings names = first_arguments(text, "AC_INIT"); !names.empty()) traits.name = names[0];

  // Git seldom holds `configure`, and the build's copy of the source lacks what git ignores.
  if (fs::exists(folder / "configure.ac") &&
      (!fs::exists(folder / "configure") || fs::exists(folder / ".git"))) {
    traits.commands.push_back({"autoreconf", "--install", "--force"});
  }
  // With any other prefix, libtool would record its lib folder in the programs.
  const Strings configure = {"./configure", "--prefix="};
  if (has(first_arguments(text, "AC_ARG_ENABLE"), "cuda")) traits.cuda_switch["--enable-cuda"] = "yes";
  if (has(first_arguments(text, "AC_ARG_WITH"), "cuda")) traits.cuda_switch["--with-cuda"] = "${CUDA_HOME}";
  traits.commands.insert(
      traits.commands.end(),
      {configure, {"make", "-j${CUSHIP_JOBS}"}, {"make", "install", "DESTDIR=${CUSHIP_STAGE}"}});
}

}  // namespace cuship::init
