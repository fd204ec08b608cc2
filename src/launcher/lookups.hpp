#pragma once

// What a command's result depends on: each thing that it looked up, and the answer that it got. While every
// lookup still gets the same answer, the command would do the same again.

#include <unordered_map>

#include "cache/digests.hpp"
#include "launcher/watch.hpp"

namespace cuship::launcher {

struct Lookup {
  enum class Kind {
    header,     ///< A file that the compiler proper or the assembler read. The answer is as for `path`.
    path,       ///< The answer is empty if it is absent. For a file it starts with the digest.
    real_path,  ///< The answer is where the links in this path lead.
    listing,    ///< The answer is a digest of the names in this folder.
    program,    ///< The answer is the program that PATH has under this name.
    library,    ///< The answer is the library that LD_LIBRARY_PATH has under this name.
    variable    ///< The answer is a digest of its value, since that may be a secret.
  };

  Kind kind = Kind::path;
  std::string subject;
  std::string answer;

  /// For a file: the digest of its contents.
  std::string digest() const { return answer.substr(0, answer.find(' ')); }

  static auto fields(auto& self) { return std::tie(self.kind, self.subject, self.answer); }
};

/// An include folder of a command: its option, such as -I, and its path.
using IncludeFolder = std::pair<std::string, std::string>;
using IncludeFolders = std::vector<IncludeFolder>;

/// Takes the include folders out of `arguments`. It leaves those whose meaning is more than their path, as
/// after -I- or with a leading =.
IncludeFolders take_include_folders(compiler::Arguments& arguments);

/// An include folder is *idle* if it has none of the headers that the command searched for. Idle folders may
/// come, go and move without changing the result.
struct Lookups {
  std::vector<Lookup> list;
  IncludeFolders folders;
  IncludeFolders busy_folders;       ///< Those of `folders` that are not idle.
  std::vector<Lookup> idle_folders;  ///< These count only for a command that has the very same `folders`.
  Strings header_names;              ///< As an #include would give them.

  static auto fields(auto& self) {
    return std::tie(self.list, self.folders, self.busy_folders, self.idle_folders, self.header_names);
  }
};

/// Adds to `seen` what a step would have looked up, if its result had not come from the store.
void add_as_seen(const std::vector<Lookup>& lookups, Sightings& seen);

/// Answers lookups as a command with this environment, in this folder, would find them now.
class Surroundings {
 public:
  /// An empty `folder` is the current one.
  Surroundings(cache::Digests& digests, Environment environment, const fs::path& folder = {});

  /// The lookups of what was seen. Nothing if any of it has changed since the commands started.
  std::optional<Lookups> record(const Sightings& seen, const IncludeFolders& folders = {});
  /// The path for which record() last gave nothing.
  const std::string& changed_path() const { return changed_path_; }
  /// Whether a command that has these include folders would get the same answers.
  bool hold(const Lookups& lookups, const IncludeFolders& folders = {});
  /// Whether every file among the lookups still has the same contents, whatever else has changed.
  bool have_same_files(const Lookups& lookups);

 private:
  void start_afresh();
  std::string answer(Lookup::Kind kind, const std::string& subject);
  std::string answer_for_path(const std::string& path, bool is_header);
  std::string real_path_of(const std::string& path);
  std::string search(const char* variable, const std::string& name) const;
  const FileState& state_of(const std::string& path);
  bool is_idle(const std::string& folder, const Strings& header_names);
  bool is_as_seen(const std::string& path, const Sightings::Path& sighting, std::int64_t start);
  std::string full(const std::string& path) const {
    return base_.empty() || path.starts_with('/') ? path : base_ + path;
  }

  cache::Digests& digests_;
  Environment environment_;
  std::string base_;
  std::string changed_path_;
  std::unordered_map<std::string, FileState> states_;
  std::unordered_map<std::string, std::string> real_folders_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> first_by_inode_;
  std::map<std::pair<std::string, std::int64_t>, std::string> first_by_contents_;
};

}  // namespace cuship::launcher
