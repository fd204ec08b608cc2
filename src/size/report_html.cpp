#include <fmt/format.h>

#include "audit/render/render.hpp"
#include "base/embedded.hpp"
#include "size/report.hpp"
#include "size/treemap.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> size_page_style();
}

namespace cuship::size {
namespace {

using audit::html_text;
using Groups = std::map<std::string, Shares>;

/// The treemap's shape, in pixels of a page at its full width. page.css scales it.
constexpr Rectangle whole_map{0, 0, 1120, 630};
constexpr double heading_height = 20;
constexpr std::size_t page_table = 15;

/// Those that would get too small a rectangle become one, which is put last.
Ranking visible_shares(const Shares& shares, const Rectangle& space, double least_area) {
  Ranking ranking = largest_first(shares);
  const double least = least_area / (space.width * space.height) * static_cast<double>(sum_of(shares));
  const auto small = std::ranges::find_if(
      ranking, [&](const auto& share) { return static_cast<double>(share.second) < least; });
  if (ranking.end() - small < 2) return ranking;
  const Ranking::value_type rest = {fmt::format("{} more", ranking.end() - small),
                                    sum_of({small, ranking.end()})};
  ranking.erase(small, ranking.end());
  ranking.push_back(rest);
  return ranking;
}

std::vector<Rectangle> lay_out(const Ranking& ranking, const Rectangle& space) {
  std::vector<double> sizes;
  for (const auto& [name, bytes] : ranking) sizes.push_back(static_cast<double>(bytes));
  return squarify(sizes, space);
}

std::string box(const std::string& kind, const Rectangle& place, std::size_t colour, const std::string& title,
                const std::string& content) {
  return fmt::format(
      "<div class=\"{}\" style=\"left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%;--hue:{}\" "
      "title=\"{}\">{}</div>\n",
      kind, 100 * place.x / whole_map.width, 100 * place.y / whole_map.height,
      100 * place.width / whole_map.width, 100 * place.height / whole_map.height, (215 + colour * 47) % 360,
      html_text(title), content);
}

/// A label keeps the end of a path or of a qualified name, which says most.
std::string label(const std::string& name, std::uint64_t bytes, const Rectangle& place) {
  if (place.width < 48 || place.height < 18) return {};
  const std::size_t start = name.starts_with('(') ? 0 : name.find_last_of("/:") + 1;
  return html_text(name.substr(start)) + " <span>" + format_size(bytes) + "</span>";
}

std::string treemap(const Groups& groups) {
  const Ranking ranking = visible_shares(sizes_of(groups), whole_map, 500);
  const std::vector<Rectangle> places = lay_out(ranking, whole_map);
  std::string html;
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    const auto& [name, bytes] = ranking[i];
    const Rectangle& place = places[i];
    const bool is_divided = groups.contains(name) && place.width > 60 && place.height > 2.5 * heading_height;
    html += box(is_divided || place.height < 50 ? "group line" : "group", place, i,
                name + ": " + format_size(bytes), label(name, bytes, place));
    if (!is_divided) continue;
    const Rectangle inside{place.x + 3, place.y + heading_height, place.width - 6,
                           place.height - heading_height - 3};
    const Ranking items = visible_shares(groups.at(name), inside, 300);
    const std::vector<Rectangle> cells = lay_out(items, inside);
    for (std::size_t j = 0; j < items.size(); ++j) {
      html += box(cells[j].height < 50 ? "cell line" : "cell", cells[j], i,
                  fmt::format("{} in {}: {}", items[j].first, name, format_size(items[j].second)),
                  label(items[j].first, items[j].second, cells[j]));
    }
  }
  return "<div class=\"map\">\n" + html + "</div>\n";
}

/// Radio buttons choose among the views.
std::string treemaps(const Survey& survey) {
  Groups files;
  for (const FileSize& file : survey.files) {
    Shares& shares = files[survey.name_of(file)];
    for (const Shares* some : {&file.kinds, &file.images}) {
      for (const auto& [name, bytes] : *some) shares[name] += bytes;
    }
    shares.erase(device_code);
  }
  Groups images;
  for (const auto& [key, image] : survey.images) images[image.name] = image.kernels;
  std::string html;
  const auto add = [&](const char* id, const char* heading, const Groups& groups) {
    if (sum_of(sizes_of(groups)) == 0) return;
    html +=
        fmt::format("<input type=\"radio\" name=\"view\" id=\"{0}\"{1}><label for=\"{0}\">{2}</label>\n{3}",
                    id, html.empty() ? " checked" : "", heading, treemap(groups));
  };
  add("files", "Files", files);
  add("images", "Architectures", images);
  add("sources", "Source files", survey.sources);
  return "<div class=\"views\">\n" + html +
         "</div>\n<p class=\"faint\">Point at a box for its whole name and size.</p>\n";
}

std::string tables_html(const std::vector<Table>& tables) {
  std::string html;
  for (const Table& table : tables) {
    html += "<table>\n";
    for (const Strings& row : table) {
      html += "<tr>";
      for (const std::string& cell : row)
        html += fmt::format("<{0}>{1}</{0}>", &row == &table.front() ? "th" : "td", html_text(cell));
      html += "</tr>\n";
    }
    html += "</table>\n";
  }
  return "<div class=\"tables\">\n" + html + "</div>\n";
}

std::string differing_kernels(const Saving& saving, const std::vector<Twin>& twins) {
  std::string html;
  for (const Twin& twin : twins) {
    if (saving.finding.rule != "twin-arch" || saving.finding.subject != twin.image->name) continue;
    const Kernels& kernels = twin.likeness().differing;
    for (const auto& [name, bytes] : largest_first(sizes_of(kernels))) {
      html += fmt::format("<li>{} of {}, such as <code>{}</code></li>\n",
                          count_of(kernels.at(name).instances, "instance"), html_text(name),
                          html_text(demangled(kernels.at(name).largest)));
    }
  }
  return html.empty()
             ? ""
             : "<details><summary>The kernels that differ</summary><ul>\n" + html + "</ul></details>";
}

std::string savings_html(const Report& report) {
  std::string html;
  for (const Saving& saving : report.savings) {
    html += fmt::format(
        "<li><b>{}</b>: {} <span class=\"faint\">[{}]</span><br><b>Fix:</b> {}<br><b>Risk:</b> {}{}</li>\n",
        format_size(saving.bytes), html_text(saving.finding.message), saving.finding.rule,
        html_text(saving.finding.fix), html_text(saving.risk), differing_kernels(saving, report.twins));
  }
  return html.empty() ? "" : "<h2>What could be saved</h2>\n<ul>\n" + html + "</ul>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html = "<p>" + html_text(headline(report.survey)) + "</p>\n" + treemaps(report.survey);
  if (report.growth)
    html += "<h2>" + html_text(headline(*report.growth)) + "</h2>\n" +
            tables_html(tables_of(*report.growth, page_table));
  html += savings_html(report) + "<h2>Sizes</h2>\n" + tables_html(tables_of(report.survey, page_table));
  return audit::html_page("What fills the release", html, embedded::size_page_style().at(0).text);
}

}  // namespace cuship::size
