#include "index/index.hpp"

#include "base/json.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace cuship::cli {
namespace {

int run_index(const Arguments& arguments) {
  const index::IndexOptions options{.site = to_path(arguments.value("--out").value_or("")),
                                    .base_url = arguments.value("--base-url").value_or(""),
                                    .replace = arguments.flag("--replace")};
  if (options.site.empty() || (fs::exists(options.site) && !fs::is_directory(options.site)))
    throw bad_value("--out", to_text(options.site), "a folder");
  const std::string& url = options.base_url;
  if (arguments.flag("--base-url") &&
      (!(contains(url, "://") || url.starts_with('/')) || url.find_first_of("#? ") != std::string::npos))
    throw bad_value("--base-url", url, "the URL of a folder, such as https://example.com/releases/v1.0");
  if (arguments.flag("--write-metadata") && url.empty())
    throw Error(Failure::input, "--write-metadata is for files that are served from elsewhere",
                "give it with --base-url");

  recover_releases(arguments.values("PATH"));
  std::vector<fs::path> paths;
  std::ranges::transform(arguments.values("PATH"), std::back_inserter(paths), to_path);
  const std::vector<index::Distribution> files = index::find_distributions(paths, options.site);
  for (const index::Distribution& file : files) {
    if (file.is_wheel() && arguments.flag("--write-metadata"))
      write_file(fs::path(file.file) += index::metadata_suffix, file.metadata);
  }
  const index::IndexResult result = index::add_to_index(files, options);

  say(result.findings);
  for (const auto& [name, added] : result.added)
    say("Listed " + count_of(added.size(), "file") + " in " + to_text(options.site / to_path(name)) + "/");
  if (arguments.flag("--json"))
    print(dump({{"schema", 1}, {"indexes", result.added}, {"findings", findings_json(result.findings)}}));
  return 0;
}

}  // namespace

Subcommand index_command() {
  return {
      "index",
      "Write a pip index for each local version of some wheels, or add to one",
      {{"PATH", "PATH", "Wheels, sdists, and folders that hold them", true, true},
       {"-o,--out", "DIR", "The site: it gets DIR/LOCAL/ for each local version, and DIR/simple/", false,
        true},
       {"--base-url", "URL", "Link to the files under this URL, and do not copy them into the site"},
       {"--write-metadata", "", "With --base-url, write each wheel's metadata beside it, to be uploaded too"},
       {"--replace", "", "Let a file take the place of another of its name"},
       json_option()},
      {"cuship index dist -o site", "cuship index dist -o site --base-url https://example.com/releases/v1.0"},
      run_index};
}

}  // namespace cuship::cli
