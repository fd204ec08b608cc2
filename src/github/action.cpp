#include "github/action.hpp"

#include "archive/extract.hpp"
#include "archive/listing.hpp"
#include "archive/writer.hpp"
#include "base/error.hpp"
#include "base/own_folder.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cuship::embedded {
std::string_view source_archive();
}

namespace cuship::github {
namespace {

/// Empty unless this program was built from a GitHub repository.
constexpr const char* published_action = CUSHIP_ACTION;

const char* const copied_action = "./.github/actions/cuship";
const char* const use_published = "run `cuship github workflow -o FILE --action OWNER/REPOSITORY@TAG`";

bool is_cuship_source(const fs::path& folder) {
  return fs::exists(folder / "action.yml") && fs::exists(folder / "scripts" / "action" / "get-cuship");
}

/// Whether cuship made `folder`. A checkout or a submodule there has no such archive.
bool is_copy(const fs::path& folder) {
  return is_cuship_source(folder) && fs::exists(folder / "source.tar.gz");
}

/// The source goes as one archive, so that it adds a few files to the user's repository, not hundreds.
void make_copy(const fs::path& scratch, const fs::path& copy) {
  const fs::path source = scratch / "source";
  write_file(scratch / "source.tar.gz", embedded::source_archive());
  archive::extract_archive(scratch / "source.tar.gz", source);
  write_file(source / "COMMIT", std::string(program_commit()) + "\n");  // cmake/Commit.cmake reads it.
  // The source is packed again, to be rid of the builder's name and times.
  archive::write_archives(archive::list_folder(source).entries, {copy / "source.tar.gz"});
  fs::create_directories(copy / "scripts");
  fs::rename(source / "scripts" / "action", copy / "scripts" / "action");
  write_file(copy / ".gitattributes", "* -text\n");  // Bash cannot read CRLF.
  write_file(copy / ".gitignore", "!*\n");           // Projects often ignore `build` and *.tar.gz.
  fs::rename(source / "action.yml", copy / "action.yml");
}

/// A new copy appears whole or not at all. In an old one, only cuship's files are replaced, and only if the
/// source differs. Returns whether anything was written.
bool copy_action(const fs::path& to) {
  const TempFolder scratch(to.parent_path());
  const fs::path copy = scratch.path() / "copy";
  make_copy(scratch.path(), copy);
  if (!is_copy(to)) {
    fs::remove(to);
    fs::rename(copy, to);
    return true;
  }
  if (read_file(copy / "source.tar.gz") == read_file(to / "source.tar.gz")) return false;
  fs::copy(copy, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  return true;
}

}  // namespace

std::string default_action(const fs::path& repository) {
  if (is_cuship_source(repository)) return "./";
  return published_action[0] == '\0' ? copied_action : published_action;
}

void check_action(const std::string& action) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-+/@";
  const auto at = action.find('@');
  const bool remote =
      at != std::string::npos && at + 1 < action.size() && split(action.substr(0, at), "/").size() >= 2;
  if ((remote || action.starts_with("./")) && lower(action).find_first_not_of(allowed) == std::string::npos) {
    return;
  }
  throw Error(Failure::input, "'" + action + "' does not name an action",
              "write OWNER/REPOSITORY@TAG, or ./PATH for a copy of cuship in your repository");
}

Findings check_action_present(const std::string& action, const fs::path& repository) {
  if (!action.starts_with("./") || fs::exists(repository / to_path(action) / "action.yml")) return {};
  return {{"action-missing", "the workflow uses " + action + ", which has no action.yml",
           std::string("put a checkout of cuship there (a submodule will do), or ") + use_published}};
}

Findings provide_action(const std::string& action, const fs::path& repository) {
  Findings missing = check_action_present(action, repository);
  const fs::path folder = repository / to_path(action);
  if (action != copied_action || !(is_copy(folder) || (!missing.empty() && can_claim_folder(folder))) ||
      !copy_action(folder))
    return missing;
  return {{"action-copied",
           "this cuship was not built from a GitHub repository, so its action and source were copied to " +
               action,
           std::string("commit that folder; or, for a published cuship, delete it and ") + use_published}};
}

}  // namespace cuship::github
