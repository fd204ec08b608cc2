#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cuship {

/// One line with nothing that Markdown, the HTML within it, or GitHub would act on. It is safe in a table.
std::string markdown_text(std::string_view text);

/// A table whose first row is its heading. Every cell is escaped.
std::string markdown_rows(const std::vector<Strings>& rows);

}  // namespace cuship
