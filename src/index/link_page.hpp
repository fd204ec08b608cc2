#pragma once

// The pages of PEP 503, which are lists of links. They are all that an index keeps of its earlier releases.

#include <map>
#include <string>

#include "base/files.hpp"

namespace cuship::index {

/// Each link's attributes as HTML, by the link's text.
using Links = std::map<std::string, std::string>;

/// The links of a page, whoever wrote it. None if there is no such file.
Links read_links(const fs::path& page);

std::string link_page(const std::string& title, const Links& links);

/// `text` as one part of a URL's path.
std::string url_part(std::string_view text);

}  // namespace cuship::index
