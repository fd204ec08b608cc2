#pragma once

#include "compiler/compile_commands.hpp"
#include "plan/plan.hpp"

namespace cuship::trial {

/// Follows `make -w` from folder to folder.
class MakeFolders {
 public:
  explicit MakeFolders(const fs::path& start) : folders_{start} {}

  /// Returns whether `line` is one in which make enters or leaves a folder.
  bool follow(const std::string& line);
  const fs::path& current() const { return folders_.back(); }

 private:
  std::vector<fs::path> folders_;
};

/// A line of a recipe that starts make by that name. A dry run only prints it, as it would not for $(MAKE).
struct SubMake {
  fs::path folder;
  std::string line;
};

/// What a build tool has said that it would run.
struct CommandListing {
  std::vector<compiler::CompileCommand> compiles;  ///< As the launcher would run them.
  std::vector<Strings> links;
  std::vector<SubMake> sub_makes;
};

/// Adds the lines of `make -n -w` or of `ninja -t commands`, which was started in `folder`.
void read_listing(const plan::Plan& plan, const std::string& text, const fs::path& folder,
                  CommandListing& listing);

}  // namespace cuship::trial
