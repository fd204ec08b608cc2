#pragma once

// A project's own options that are either on or off.

#include "config/cmake_cache.hpp"
#include "init/setting.hpp"

namespace cuship::init {

inline bool is_on(const config::CacheEntry& option) {
  return has(Strings{"on", "1", "true", "yes", "y", "enabled"}, lower(option.value));
}

inline bool is_own_switch(const config::CacheEntry& option) {
  return option.type == "BOOL" && !option.name.starts_with("CMAKE_");
}

inline Setting turned(const config::Variant& variant, const config::CacheEntry& option, bool on) {
  const Strings values =
      option.choices.size() == 2 && !variant.commands.empty() ? option.choices : Strings{"ON", "OFF"};
  return option_setting(variant.commands, option.name, values[on ? 0 : 1]);
}

}  // namespace cuship::init
