#pragma once

// Finding, unpacking and rewriting wheels.

#include <set>
#include <vector>

#include "audit/scan/wheel_name.hpp"
#include "plan/plan.hpp"

namespace cuship::package {

/// In any folder of `stage`, sorted.
std::vector<fs::path> wheels_in(const fs::path& stage);

/// Throws an input error if pip would not take the file's name.
audit::WheelName name_of_wheel(const fs::path& wheel);

/// Whether `python` can install it, going by its Python and ABI tags.
bool can_install(const host::Python& python, const audit::WheelName& name);

/// Those of `wheels` that it can. Of one package's, only the first.
std::vector<fs::path> wheels_for(const std::vector<fs::path>& wheels, const host::Python& python);

/// A wheel's files in a folder, where they can be changed.
class UnpackedWheel {
 public:
  /// `folder` must be empty or absent.
  UnpackedWheel(fs::path wheel, fs::path folder);

  const fs::path& folder() const { return folder_; }
  const audit::WheelName& name() const { return name_; }

  /// The same wheel, once its files have been copied to `folder`. It will be packed as `wheel`.
  UnpackedWheel copied_to(fs::path wheel, fs::path folder) const;

  /// Makes it the package NAME-`suffix`, which stands in for NAME. What it requires of `siblings`, which are
  /// spelt as in a file's name, it then requires of theirs with that suffix.
  void add_to_name(const std::string& suffix, const std::set<std::string>& siblings);
  void set_version(const std::string& version);
  void set_platform(const std::string& tag);
  /// Adds a requirement such as torch==2.9.*, in place of any that names that package and says no more.
  void require(const std::string& package, const std::string& versions);
  /// Changes the file's name, and of its contents only the platform tag.
  void rename(const audit::WheelName& name);

  /// Replaces the wheel with one of these files and a new RECORD, in the same folder. Returns its path.
  fs::path pack(const plan::Plan& plan);

 private:
  /// Replaces the value of each line `field` in the head of one of the dist-info's files.
  void set_field(const char* file, const std::string& field,
                 const std::function<std::string(const std::string&)>& value);

  /// Gives the dist-info and data folders the name NAME-VERSION.
  void rename_folders(const std::string& stem);

  fs::path wheel_;
  fs::path folder_;
  audit::WheelName name_;
  fs::path dist_info_;
};

/// Puts `made` in place of the wheel `staged`, as `name`, and returns its path. Throws an input error if
/// another wheel has that name.
fs::path replace_wheel(const fs::path& staged, const fs::path& made, const fs::path& name);

}  // namespace cuship::package
