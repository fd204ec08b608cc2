#include "init/fix_by_hand.hpp"

#include <fmt/format.h>

#include "init/list_remedies.hpp"
#include "init/switches.hpp"

namespace cuship::init {

std::string fix_by_hand(const config::Variant& variant, const Trial& trial) {
  std::string fix = trial.problem.fix;
  if (trial.result != Trial::Result::configure_fails) return fix;
  if (fix.empty())
    fix = std::string("install what it asks for, or give its options ") +
          (variant.commands.empty() ? "under `cmake`" : "in `command`");
  Strings named = words_in(lower(replace_all(trial.problem.message, ".", " ")));
  std::erase_if(named, [](const std::string& word) {
    return word.size() < 3 || has(Strings{"cuda", "gpu", "use", "with", "build", "enable", "cmake"}, word);
  });
  // An option that is on, and whose last word the error has, is most likely what asks for the missing thing.
  for (const config::CacheEntry& option : trial.options) {
    if (is_own_switch(option) && is_on(option) && has(named, split(lower(option.name), "_-").back())) {
      const Setting off = turned(variant, option, false);
      return fix + "; or do without it: " +
             (off.key == "cmake" ? fmt::format("add `{}: OFF` under `cmake`", off.name)
                                 : fmt::format("add {} to `{}` in `command`", off.value, off.name));
    }
  }
  return fix;
}

}  // namespace cuship::init
