#include "index/link_page.hpp"

#include <fmt/format.h>

#include "audit/render/render.hpp"

namespace cuship::index {

Links read_links(const fs::path& page) {
  Links links;
  const std::string text = fs::exists(page) ? read_file(page) : "";
  const std::string small = lower(text);
  for (std::size_t at = small.find("<a"); at != std::string::npos; at = small.find("<a", at + 1)) {
    if (!contains(" \t\r\n", small.substr(at + 2, 1))) continue;
    // A quoted value may hold a >, as data-requires-python=">=3.9" does in pages that do not escape it.
    std::size_t close = small.find_first_of(">\"'", at);
    while (close != std::string::npos && text[close] != '>')
      close = small.find_first_of(">\"'", std::min(text.find(text[close], close + 1), text.size() - 1) + 1);
    const std::size_t end = small.find("</a", close);
    if (end == std::string::npos) {
      throw Error(
          Failure::input, "a link is not closed, so a new page could lose it", "mend the page, or restore it",
          {to_text(page), 1 + static_cast<int>(std::count(
                                  text.begin(), text.begin() + static_cast<std::ptrdiff_t>(at), '\n'))});
    }
    links[std::string(trim(text.substr(close + 1, end - close - 1)))] =
        trim(text.substr(at + 2, close - at - 2));
    at = end;
  }
  return links;
}

std::string link_page(const std::string& title, const Links& links) {
  std::string page = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><meta name="pypi:repository-version" content="1.0"><title>{0}</title></head>
<body>
<h1>{0}</h1>
)",
                                 audit::html_text(title));
  for (const auto& [text, attributes] : links) page += fmt::format("<a {}>{}</a><br>\n", attributes, text);
  return page + "</body>\n</html>\n";
}

std::string url_part(std::string_view text) {
  std::string part;
  for (const char c : text) {
    const bool is_plain = is_letter_or_digit(c) || contains("._-~", {&c, 1});
    part += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return part;
}

}  // namespace cuship::index
