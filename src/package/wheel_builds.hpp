#pragma once

#include <map>

#include "package/wheel_repair.hpp"

namespace cuship::package {

/// The wheels of one release, and which of the plan's Pythons and torches each is for. Every build's wheels
/// keep a folder of their own in the stage until they have their last names.
class WheelBuilds {
 public:
  explicit WheelBuilds(const plan::Plan& plan) : plan_(plan) {}

  /// Whether an earlier build has made abi3 wheels that serve `python` too. They then count as its own.
  bool take_earlier_wheels(const host::Python& python, Log& log);
  /// Applies the stage patterns, and takes what the build for `python` has staged.
  void stage(const host::Python& python, Log& log);
  /// Finishes every staged wheel, and puts it in its place. Two of one name are an error, unless the first
  /// serves the second's Python and torch.
  void finish(Log& log);

  /// Whether a finished wheel, or a part of it, is for `python`. One that no Python built is for any.
  bool is_for(const fs::path& wheel, const host::Python& python) const;
  /// The version of the torch that it was built against. Empty if there is none.
  std::string torch_of(const fs::path& wheel) const;

 private:
  struct Build {
    std::vector<const host::Python*> pythons;  ///< The first has built the wheels.
    fs::path folder;
  };
  struct Origin {
    std::vector<const host::Python*> pythons;
    audit::TorchUse::Kind torch_use = audit::TorchUse::Kind::none;
  };

  void place(const FinishedWheel& wheel, const Build& build, Log& log);

  const plan::Plan& plan_;
  std::vector<Build> builds_;
  std::map<std::string, Origin> origins_;  ///< By what follows the package in a wheel's name.
};

/// That part of the name, which a wheel shares with its parts.
std::string version_and_tags(const fs::path& wheel);

}  // namespace cuship::package
