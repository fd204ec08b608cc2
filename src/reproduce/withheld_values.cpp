#include "reproduce/withheld_values.hpp"

#include "base/quoting.hpp"
#include "base/redaction.hpp"
#include "base/secret_guess.hpp"

namespace cuship::reproduce {
namespace {

/// API_TOKEN for -DAPI_TOKEN:STRING, and for --api-token.
std::string variable_for(std::string name) {
  name = name.substr(0, name.find(':'));
  if (!name.starts_with("--")) return name.substr(name.starts_with("-D") ? 2 : 0);
  for (char& c : name) c = c == '-' ? '_' : static_cast<char>(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
  return name.substr(2);
}

std::optional<std::string> withheld_value(const std::string& name, Findings& findings) {
  const std::string variable = variable_for(name);
  auto value = get_env(variable);
  if (value) {
    declare_secret(variable, *value);
    return value;
  }
  const Finding warning{Rule("secret-withheld", Severity::warning),
                        "the manifest withholds " + name + ", so the rebuild goes without it",
                        "set " + variable + " in the environment if the build needs it"};
  if (!has(findings, warning)) findings.push_back(warning);
  return std::nullopt;
}

void restore_variables(Environment& variables, Findings& findings) {
  Environment restored;
  for (const auto& [name, given] : variables) {
    if (const auto value = contains(given, withheld) ? withheld_value(name, findings) : given)
      restored[name] = *value;
  }
  variables = std::move(restored);
}

void restore_words(Strings& words, Findings& findings) {
  const std::string assigned = "=" + std::string(withheld);
  Strings restored;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string before = i > 0 ? words[i - 1] : "";
    const std::string name = word.substr(0, word.find('='));
    // A shell's -c or -ec is followed by a script, of which all after the = is lost.
    const bool is_script = before.starts_with('-') && !before.starts_with("--") && before.ends_with('c');
    if (!contains(word, withheld)) {
      restored.push_back(word);
    } else if (word == name + assigned && !contains(name, " ") && !contains(name, withheld) && !is_script) {
      if (const auto value = withheld_value(name, findings)) restored.push_back(name + "=" + *value);
    } else if (word == withheld && is_secret_option(before)) {
      const auto value = withheld_value(before, findings);
      value ? restored.push_back(*value) : restored.pop_back();
    } else {
      findings.push_back(
          {"secret-withheld",
           "the manifest withholds a part of `" + shell_line(words) + "`, so that cannot be run again",
           "write the value into a copy of the manifest; in the matrix, pass it in a variable, or "
           "list its name under `not-secret`"});
      return;
    }
  }
  words = std::move(restored);
}

}  // namespace

Findings restore_withheld_values(manifest::Manifest& manifest) {
  config::Variant& variant = manifest.variant;
  Findings findings;
  for (Environment* variables : {&variant.cmake, &variant.env, &manifest.environment})
    restore_variables(*variables, findings);
  Strings index = {variant.torch_from};
  for (Strings* words : {&variant.cuda_flags, &variant.python_packages, &index})
    restore_words(*words, findings);
  variant.torch_from = index[0];
  for (Strings& command : variant.commands) restore_words(command, findings);
  // A pattern is only checked for a withheld part, which is not put back.
  for (const config::StagePattern& item : variant.stage) {
    Strings pattern = {item.pattern};
    restore_words(pattern, findings);
  }
  return findings;
}

}  // namespace cuship::reproduce
