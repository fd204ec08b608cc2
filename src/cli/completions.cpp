// The shell's script only passes on what has been typed; the answers come from the commands' own data, so
// they never go stale and can name the matrix's variants.

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "config/matrix.hpp"
#include "cuda/gpus.hpp"

namespace cuship::cli {
namespace {

// Each shell falls back on file names when there is no answer.
const std::map<std::string, std::string> completion_scripts = {
    {"bash", R"sh(_cuship() {
  local typed=("${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2")
  mapfile -t COMPREPLY < <("$1" completions "${typed[@]/#/--typed=:}" 2>/dev/null)
}
complete -o default -F _cuship cuship
)sh"},
    {"zsh", R"sh(#compdef cuship
_cuship() {
  local -a typed found
  typed=("${(@)words[2,CURRENT-1]}" "$PREFIX")
  found=(${(f)"$(${words[1]} completions "--typed=:${^typed[@]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _cuship ]]; then _cuship "$@"; else compdef _cuship cuship; fi
)sh"},
    {"fish", R"sh(function __cuship_answers
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    command $typed[1] completions --typed=:$typed[2..] "--typed=:$current" 2>/dev/null
end
complete -c cuship -f -n '__cuship_answers | string length -q' -a '(__cuship_answers)'
)sh"},
    {"powershell", R"sh(Register-ArgumentCompleter -Native -CommandName cuship -ScriptBlock {
    param($word, $command, $cursor)
    $typed = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "--typed=:$_" })
    cuship completions @typed "--typed=:$word" 2>$null
}
)sh"}};

Strings completion_shells() {
  Strings shells;
  for (const auto& [shell, script] : completion_scripts) shells.push_back(shell);
  return shells;
}

Strings variant_names_in(const std::string& matrix) {
  Strings names;
  try {
    for (const auto& variant : config::load_matrix(to_path(matrix)).variants) names.push_back(variant.name);
  } catch (const Error&) {
    return {};  // A broken matrix is reported when the command runs.
  }
  return names;
}

/// The values that an option or a positional argument can have, where those are known.
Strings values_of(const std::string& name, const Arguments& arguments) {
  if (name == "VARIANT" || name == "--variant") return variant_names_in(matrix_path(arguments));
  if (name == "--profile") return config::profile_names(to_path(matrix_path(arguments)));
  if (name == "--gpus") return cuda::gpu_spellings();
  if (name == "SHELL") return completion_shells();
  Strings rules;
  for (const rule_table::Row& row : rule_table::rows) {
    if (!row.name.empty() &&
        (name == "RULE" || (name == "--accept" && (row.traits & rule_table::acceptable) != 0)))
      rules.emplace_back(row.name);
  }
  return rules;
}

/// Everything that may follow the words `typed`.
Strings possible_words(Strings typed, bool wants_option) {
  // bash makes a word of the equals sign in --gpus=A100.
  std::erase(typed, "=");
  const bool wants_command = !typed.empty() && typed.front() == "help" && !wants_option;
  if (wants_command) typed.erase(typed.begin());
  Subcommand command{.children = all_commands()};
  Arguments arguments;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const auto child = std::find_if(command.children.begin(), command.children.end(),
                                    [&](const Subcommand& one) { return one.name == typed[i]; });
    if (child != command.children.end()) command = Subcommand(*child);
    for (const Option& option : command.options) {
      const Strings names = split(option.names, ",");
      if (option.value.empty() || !option.names.starts_with('-') || !has(names, typed[i])) continue;
      if (++i == typed.size()) return values_of(names.back(), arguments);
      arguments.given[names.back()] = {typed[i]};
      break;
    }
  }
  Strings words = wants_option ? Strings{"--help"} : Strings{};
  for (const Subcommand& child : command.children) words.push_back(child.name);
  for (const Option& option : command.options) {
    if (wants_option) {
      words.push_back(split(option.names, ",").back());
    } else if (!option.names.starts_with('-') && !wants_command) {
      std::ranges::move(values_of(option.names, arguments), std::back_inserter(words));
    }
  }
  return words;
}

int run_completions(const Arguments& arguments) {
  if (Strings words = arguments.values("--typed"); !words.empty()) {
    // The shell's script puts a colon before each word, so that an empty word is not lost.
    for (std::string& word : words) word.erase(0, word.starts_with(':') ? 1 : 0);
    const std::string partial = words.back();
    words.pop_back();
    // What stands before the last item of a list, or before a value in its option's word, is kept.
    const std::string lead = partial.substr(0, partial.find_last_of(",=") + 1);
    if (lead.starts_with("--")) words.push_back(lead.substr(0, lead.find('=')));
    for (const std::string& word : possible_words(words, lead.empty() && partial.starts_with('-'))) {
      if (lower(lead + word).starts_with(lower(partial))) print(lead + word + "\n");
    }
    return 0;
  }
  const std::string shell = arguments.value("SHELL").value_or("");
  const auto script = completion_scripts.find(lower(shell));
  if (script == completion_scripts.end()) {
    throw Error(Failure::input, shell.empty() ? "no shell is named" : "'" + shell + "' is not a known shell",
                "use one of: " + join(completion_shells(), ", "));
  }
  print(script->second);
  return 0;
}

}  // namespace

Subcommand completions_command() {
  return {
      "completions",
      "Print the script that completes cuship's commands, options, variants, profiles, GPUs and rules",
      {{"SHELL", "NAME", "bash, fish, powershell or zsh"},
       {"--typed", ":WORD", "For those scripts: a word typed so far; prints what the last may become", true}},
      {"source <(cuship completions bash)",
       "cuship completions fish > ~/.config/fish/completions/cuship.fish"},
      run_completions};
}

}  // namespace cuship::cli
