#pragma once

// What `init` adds to a variant. A first matrix and one that a user has edited get their settings alike.

#include <vector>

#include "config/matrix.hpp"
#include "config/yaml_edit.hpp"

namespace cuship::init {

struct Setting {
  std::string key;
  /// In `cmake` and `env`, the variable. In `command`, the tool whose commands get the value as a last word.
  std::string name;
  std::string value;  ///< Plain text if there is a name, and otherwise YAML.
  std::string why;    ///< For a comment beside it.

  bool operator==(const Setting& other) const {
    return std::tie(key, name, value) == std::tie(other.key, other.name, other.value);
  }
  bool replaces(const Setting& earlier) const {
    return key != "command" && key == earlier.key && name == earlier.name && value != earlier.value;
  }
  /// Whether it is one of those that together give the project its list.
  bool is_for_list() const { return key.starts_with("arch-") || key == "force-archs"; }
};

using Settings = std::vector<Setting>;

/// "USE_CUDA=ON", "--enable-cuda=yes" or "force-archs: true"
std::string to_string(const Setting& setting);

// The tools of a `command` that `init` knows.
inline constexpr const char* bootstrap_tool = "autoreconf";
inline constexpr const char* configure_tool = "configure";
inline constexpr const char* meson_setup_tool = "meson setup";
inline constexpr const char* ninja_tool = "ninja";  ///< Also `meson compile`.
inline constexpr const char* make_tool = "make";
inline constexpr const char* meson_install_tool = "meson install";

/// One of those, or empty.
std::string tool_of(const Strings& command);
/// Where make or Ninja works if `command` is run in `start`: there, or in the folder after -C.
fs::path folder_of_tool(const Strings& command, const fs::path& start);

/// What gives one of its options to the build system that `commands` run. Without commands, that is CMake.
Setting option_setting(const std::vector<Strings>& commands, const std::string& name,
                       const std::string& value);

/// A matrix, with settings that its file does not have yet.
class Draft {
 public:
  /// `text` has LF line ends. Throws an input error if it is no good matrix.
  Draft(fs::path file, std::string text);

  /// The matrix as its text has it.
  const config::Matrix& matrix() const { return matrix_; }
  /// Which item of `variants` gives `variant`, which is one of matrix(). Axes make several of one.
  std::size_t item_of(const config::Variant& variant) const;
  /// That variant as it would be with `settings` too. Throws an input error if they do not fit.
  config::Variant variant_with(const config::Variant& variant, const Settings& settings) const;

  void add(const config::Variant& variant, const Settings& settings);
  /// The text with all that has been added, and with its own comments. Nothing if its layout does not allow
  /// that.
  std::optional<std::string> text() const { return config::edited_yaml(text_, tree_, comments_); }

 private:
  fs::path file_;
  std::string text_;
  config::Matrix matrix_;
  config::YamlNode tree_;
  std::vector<Location> item_names_;  ///< Where each item of `variants` has its name.
  Environment comments_;
};

}  // namespace cuship::init
