#include "index/front_page.hpp"

#include <fmt/format.h>

#include <set>

#include "audit/render/render.hpp"
#include "audit/scan/wheel_name.hpp"
#include "base/quoting.hpp"
#include "index/distribution.hpp"
#include "index/link_page.hpp"

namespace cuship::index {
namespace {

constexpr const char* front_page_mark = "<!-- `cuship index` writes this page again. -->\n";

/// The page cannot know where it will be served, so the browser fills that in.
constexpr const char* fill_in_address = R"(<script>
for (const place of document.querySelectorAll("var")) place.textContent = new URL(".", location.href).href;
</script>
)";

constexpr const char* front_page_style = R"(h3 { margin: 1.5rem 0 0; }
pre { margin: .4rem 0; padding: .6rem .8rem; border-radius: 5px; background: var(--none); white-space: pre-wrap;
      overflow-wrap: anywhere; user-select: all; }
var { font-style: normal; }
)";

/// Orders texts as people do, by the numbers in them: torch2.9 comes before torch2.10.
std::string with_padded_numbers(const std::string& text) {
  std::string padded;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
    padded += end == at ? text.substr(at, 1) : fmt::format("{:0>12}", text.substr(at, end - at));
    at = std::max(end, at + 1);
  }
  return padded;
}

/// As pip chooses, a release goes before any prerelease.
std::string newest_version(const Links& files) {
  const auto rank = [](const Links::value_type& file) {
    const std::string version = audit::WheelName{.version = version_in_name(file.first)}.public_version();
    return std::pair(Version::parse(version.substr(0, version.find(".post"))).has_value(),
                     with_padded_numbers(version));
  };
  return version_in_name(std::ranges::max_element(files, {}, rank)->first);
}

std::string section_for(const std::string& index, const std::string& project, const Links& files) {
  const std::string version = newest_version(files);
  std::map<std::string, std::string> pythons;
  std::set<std::string> platforms;
  for (const auto& [name, unused] : files) {
    const auto wheel = audit::WheelName::parse(name);
    if (version_in_name(name) != version) continue;
    const std::string tag =
        !wheel ? "source" : (wheel->abi.starts_with("cp") ? wheel->abi : wheel->python + "-" + wheel->abi);
    pythons[with_padded_numbers(tag)] = tag;
    if (wheel) platforms.insert(wheel->platform);
  }
  Strings tags;
  for (const auto& [order, tag] : pythons) tags.push_back(tag);
  tags.insert(tags.end(), platforms.begin(), platforms.end());
  // The version is named, or pip would prefer a later one from PyPI that has no label.
  return fmt::format(R"(<h3><a href="{0}/{1}/">{2}</a></h3>
<p class="faint">{3}</p>
<pre>pip install {4} --extra-index-url <var>URL/</var>{0}/</pre>
)",
                     url_part(index), url_part(project), audit::html_text(index),
                     audit::html_text(join(tags, ", ")),
                     audit::html_text(shell_line({project + "==" + lower(version)})));
}

std::vector<fs::path> folders_in(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && fs::is_regular_file(entry.path() / "index.html"))
      folders.push_back(entry.path());
  }
  std::ranges::sort(folders, std::greater(),
                    [](const fs::path& path) { return with_padded_numbers(to_text(path.filename())); });
  return folders;
}

}  // namespace

std::string front_page(const fs::path& site) {
  std::map<std::string, std::string> sections;
  for (const fs::path& index : folders_in(site)) {
    for (const fs::path& project : folders_in(index)) {
      const std::string name = to_text(project.filename());
      // The site may hold other pages than indexes.
      if (const std::string text = read_file(project / "index.html");
          !contains(text, ".whl") && !contains(text, ".tar.gz"))
        continue;
      Links files = read_links(project / "index.html");
      std::erase_if(files, [](const auto& file) {
        return !file.first.ends_with(".whl") && !file.first.ends_with(".tar.gz");
      });
      if (!files.empty()) sections[name] += section_for(to_text(index.filename()), name, files);
    }
  }
  std::string body =
      std::string(front_page_mark) +
      "<p>Choose the label that names your CUDA and your torch. <code>python -c \"import torch; "
      "print(torch.__version__)\"</code> shows both. For uv, put <code>uv</code> before the command.</p>\n";
  for (const auto& [project, text] : sections) body += "<h2>" + audit::html_text(project) + "</h2>\n" + text;
  return audit::html_page("Wheels", body + fill_in_address, front_page_style);
}

bool is_front_page(std::string_view text) { return contains(text, front_page_mark); }

}  // namespace cuship::index
