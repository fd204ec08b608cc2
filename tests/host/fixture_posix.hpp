#pragma once

#include <cstdlib>

#include "host/toolkit.hpp"
#include "support/support.hpp"

namespace cuship::test {

/// Leaves this process only the system's programs and `bin/`, with its home and cache in a scratch folder.
class BareHost : public ::testing::Test {
 protected:
  BareHost() {
    clearenv();
    set("PATH", to_text(scratch / "bin") + ":/usr/bin:/bin");
    set("HOME", to_text(scratch / "home"));
    set("CUSHIP_CACHE_DIR", to_text(scratch / "cache"));
  }
  ~BareHost() override {
    clearenv();
    for (const auto& [name, value] : original) set(name, value);
  }

  static void set(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
  }

  /// The shape of a toolkit whose nvcc only tells its version and folder.
  fs::path imitate_toolkit(const std::string& root, const std::string& version) const {
    scratch.script(root + "/bin/nvcc", "echo '#$ _HERE_=" + to_text(scratch / root / "bin") +
                                           "'; echo 'Cuda compilation tools, release 0.0, V" + version + "'");
    return scratch / root;
  }

  /// What the search finds in the scratch folder, as "version layout found-by".
  Strings found_here() const {
    Strings found;
    for (const host::Toolkit& toolkit : host::find_toolkits().toolkits) {
      if (!is_within(toolkit.root, scratch.path())) continue;
      found.push_back(to_string(toolkit.version) + " " + std::string(to_string(toolkit.layout)) + " " +
                      toolkit.found_by);
    }
    return found;
  }

  const Environment original = current_environment();
  const fs::path real_12_4 = resolved(cuda_12_4());
  const Scratch scratch;
};

}  // namespace cuship::test
