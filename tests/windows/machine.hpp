#pragma once

#include "base/api_windows.hpp"
#include "support/support.hpp"

namespace cuship::test {

/// A Windows machine in a scratch folder whose path has a space and characters outside any one code page.
/// It starts bare: tests add the programs that they need.
class WindowsMachine : public ::testing::Test {
 protected:
  WindowsMachine();
  ~WindowsMachine() override;

  fs::path at(const std::string& name) const { return root / to_path(name); }
  fs::path write(const std::string& name, const std::string& content) const;
  /// For this process and its children, until the test ends.
  void set(const std::string& name, const std::string& value);

  /// A copy of the stand-in, which plays the program of its file name. `tools/` is on PATH.
  fs::path add_program(const std::string& name) const;
  /// An installation that vswhere lists, with these MSVC toolsets.
  void add_visual_studio(const std::string& name, const Strings& toolsets) const;
  /// A toolkit that takes MSVC up to 19.49, with its DLLs in `dll_folder`.
  fs::path add_toolkit(const std::string& name, const std::string& version,
                       const std::string& dll_folder) const;

  /// What the stand-ins were asked to do.
  std::string calls() const;
  ProcessResult cuship(const Strings& arguments) const;
  /// Whether the process that held `lock` has gone.
  static bool is_released(const fs::path& lock);

  const Scratch scratch;
  const fs::path root = scratch / "Zoë 计算";

 private:
  Environment replaced_;
};

/// A file that scripts/test-windows names in `variable`.
fs::path prepared(const std::string& variable);

}  // namespace cuship::test
