#include "config/secrets.hpp"

#include "base/redaction.hpp"
#include "config/variables.hpp"

namespace cuship::config {
namespace {

void learn_secrets_of(const Variant& variant, const Environment& inherited) {
  for (const std::string& name : variant.secrets) {
    declare_secret(name, inherited.contains(name) ? inherited.at(name) : "");
    declare_secret(name, variant.cmake_value(name).value_or(""));
    if (variant.env.contains(name)) declare_secret(name, expand(variant.env.at(name), inherited));
  }
  for (const auto& [name, value] : variant.cmake) notice_secrets(name, value);
  for (const auto& [name, value] : variant.env) {
    notice_secrets(name, expand(value, inherited));
    for (const std::string& used : split(contains(value, "${") ? value : "", "${}")) {
      if (inherited.contains(used)) notice_secrets(used, inherited.at(used));
    }
  }
  notice_secrets(remote_cache_variable, variant.remote_cache);
  notice_secrets(Strings{expand(variant.torch_from, inherited)});
  for (const Strings* words : {&variant.cuda_flags, &variant.smoke, &variant.python_packages})
    notice_secrets(*words);
  for (const auto* commands : {&variant.commands, &variant.before_pack, &variant.after_pack}) {
    for (const Strings& command : *commands) notice_secrets(command);
  }
}

}  // namespace

void learn_secrets(const std::vector<Variant>& variants) {
  for (const Variant& variant : variants) {
    for (const std::string& name : variant.not_secret) declare_plain(name);
  }
  const Environment inherited = current_environment();
  for (const Variant& variant : variants) learn_secrets_of(variant, inherited);
  // A machine has variables such as AUTH_USER=root and KEY_FOLDER=/home/me. A real token is longer, and no
  // path.
  for (const auto& [name, value] : inherited) {
    std::error_code no_path;
    if (!to_path(value).is_absolute() || !fs::exists(to_path(value), no_path)) notice_secrets(name, value, 8);
  }
}

}  // namespace cuship::config
