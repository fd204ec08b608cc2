#include "index/index.hpp"

#include <fmt/format.h>

#include <set>
#include <thread>

#include "audit/render/render.hpp"
#include "audit/scan/package.hpp"
#include "base/parallel.hpp"
#include "base/sha256.hpp"
#include "index/front_page.hpp"
#include "index/link_page.hpp"

namespace cuship::index {
namespace {

std::string index_of(const Distribution& file) { return file.local.empty() ? "simple" : file.local; }

fs::path metadata_beside(const fs::path& wheel) { return fs::path(wheel) += metadata_suffix; }

std::string link_attributes(const Distribution& file, const std::string& digest,
                            const IndexOptions& options) {
  const std::string& base = options.base_url;
  const std::string url = (base.empty() || base.ends_with('/') ? base : base + "/") + url_part(file.name());
  std::string attributes = fmt::format(R"(href="{}#sha256={}")", audit::html_text(url), digest);
  for (const std::string& versions : audit::header_values(file.metadata, "requires-python"))
    attributes += fmt::format(R"( data-requires-python="{}")", audit::html_text(versions));
  // pip fails if a page promises metadata that is not there.
  const bool has_metadata = base.empty() || options.serves_metadata ||
                            read_if_readable(metadata_beside(file.file)) == file.metadata;
  if (!file.is_wheel() || !has_metadata) return attributes;
  attributes += fmt::format(R"( data-core-metadata="sha256={}")", sha256(file.metadata));
  // Before 23.2 pip knows only this name. It then passes over a wheel whose metadata spells the project
  // another way.
  if (audit::header_values(file.metadata, "name") == Strings{file.project})
    attributes += fmt::format(R"( data-dist-info-metadata="sha256={}")", sha256(file.metadata));
  return attributes;
}

void copy_into_site(const Distribution& file, const fs::path& folder) {
  const fs::path copy = folder / file.file.filename();
  fs::create_directories(folder);
  const TempFolder aside(folder);
  fs::copy_file(file.file, aside.path() / "copy");
  fs::rename(aside.path() / "copy", copy);
  if (file.is_wheel()) write_file(metadata_beside(copy), file.metadata);
}

}  // namespace

std::vector<Distribution> find_distributions(const std::vector<fs::path>& paths, const fs::path& site) {
  std::vector<Distribution> found;
  const fs::path own = resolved(site);
  for (const fs::path& path : paths) {
    if (!fs::exists(path))
      throw Error(Failure::input, "there is no such file or folder", "check its name", {to_text(path)});
    std::set<fs::path> files = {path};
    if (fs::is_directory(path)) {
      files.clear();
      walk_folder(path, [&](const fs::directory_entry& entry) {
        const bool is_hidden = to_text(entry.path().filename()).starts_with('.');
        if (entry.is_regular_file() && !is_hidden) files.insert(entry.path());
        return !is_hidden && resolved(entry.path()) != own;
      });
    }
    const std::size_t before = found.size();
    for (const fs::path& file : files) {
      if (auto distribution = read_distribution(file)) found.push_back(std::move(*distribution));
    }
    // A shell's dist/* also names the manifests and checksums.
    if (found.size() == before && paths.size() == 1)
      throw Error(Failure::input, "there is no wheel and no sdist here",
                  "name the folder that `cuship build` wrote", {to_text(path)});
  }
  if (found.empty())
    throw Error(Failure::input, "none of these is a wheel or an sdist",
                "name the folder that `cuship build` wrote");
  return found;
}

IndexResult add_to_index(const std::vector<Distribution>& files, const IndexOptions& options) {
  Strings digests(files.size());
  parallel_for(files.size(), static_cast<int>(std::thread::hardware_concurrency()),
               [&](std::size_t i) { digests[i] = sha256_file(files[i].file); });

  IndexResult result;
  std::map<fs::path, Links> pages;
  const auto page_in = [&](const fs::path& folder) -> Links& {
    if (!pages.contains(folder)) pages[folder] = read_links(folder / "index.html");
    return pages[folder];
  };
  std::map<std::string, std::size_t> given;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Distribution& file = files[i];
    const auto refuse = [&](const std::string& why, const std::string& fix) {
      result.findings.push_back({"index-refused", why, fix, {to_text(file.file)}, file.name()});
    };
    if (const auto [first, is_new] = given.emplace(file.name(), i); !is_new) {
      if (digests[first->second] != digests[i])
        refuse(to_text(files[first->second].file) + " is another file of the same name",
               "give only one of them");
      continue;
    }
    const fs::path index = options.site / to_path(index_of(file));
    std::string& link = page_in(index / to_path(file.project))[audit::html_text(file.name())];
    if (contains(link, "#sha256=") && !contains(link, "#sha256=" + digests[i]) && !options.replace) {
      refuse("the index has another file of this name, whose hash users may have locked",
             "release it under a new version, or give --replace");
    }
    link = link_attributes(file, digests[i], options);
    page_in(index).try_emplace(file.project, fmt::format(R"(href="{}/")", file.project));
    result.added[index_of(file)].push_back(file.name());
  }
  if (has_errors(result.findings)) throw Error(Failure::input, result.findings);

  for (const auto& [name, i] : options.base_url.empty() ? given : decltype(given){})
    copy_into_site(files[i], options.site / to_path(index_of(files[i])) / to_path(files[i].project));
  // A project's folder sorts after that of its index.
  for (auto page = pages.rbegin(); page != pages.rend(); ++page)
    write_file(page->first / "index.html", link_page(to_text(page->first.filename()), page->second));
  const fs::path front = options.site / "index.html";
  if (!fs::exists(front) || is_front_page(read_file(front))) {
    write_file(front, front_page(options.site));
  } else {
    result.findings.push_back(
        {Rule("foreign-file", Severity::warning),
         "cuship did not write this page, so it stays, and no page shows the install commands",
         "delete it, or give the indexes a folder of their own",
         {to_text(front)}});
  }
  return result;
}

}  // namespace cuship::index
