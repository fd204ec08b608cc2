#include "launcher/largest_includes.hpp"

#include "compiler/line_marker.hpp"

namespace cuship::launcher {

std::vector<IncludedText> largest_includes(std::string_view text, std::size_t least_bytes) {
  if (text.size() <= least_bytes) return {};
  constexpr std::size_t most_steps = 6;
  struct OpenFile {
    compiler::LineMarker marker;
    std::size_t start = 0;
    std::vector<IncludedText> largest;
  };
  std::vector<OpenFile> open(1);
  for (std::size_t at = text.find("\n# "); at != std::string_view::npos; at = text.find("\n# ", at + 1)) {
    const auto marker = compiler::read_line_marker(text.substr(at + 1, text.find('\n', at + 1) - at - 1));
    if (marker && marker->enters_file()) open.push_back({*marker, at});
    if (!marker || !marker->returns_to_file() || open.size() == 1) continue;
    OpenFile done = std::move(open.back());
    open.pop_back();
    const double share = static_cast<double>(at - done.start) / static_cast<double>(text.size());
    std::vector<IncludedText>& largest = open.back().largest;
    if (open.size() > most_steps || at - done.start <= least_bytes ||
        (!largest.empty() && largest.front().share >= share))
      continue;
    largest = std::move(done.largest);
    largest.insert(largest.begin(), {done.marker.file(), share});
  }
  return open.front().largest;
}

}  // namespace cuship::launcher
