#pragma once

// Traces a difference between two texts of one CUDA file back to the line that decides it.

#include <optional>

#include "audit/gates/outline.hpp"
#include "audit/gates/unit_text.hpp"

namespace cuship::audit {

struct GatePlace {
  SourceLine at;
  std::string condition;  ///< The directive or the code that stands there.
};

class GateTracer {
 public:
  GateTracer(const UnitText& one, const UnitText& other) : one_(one), other_(other) {}

  /// For a line that only `text` has: the conditional that lets it in.
  GatePlace place_of_extra_line(const UnitText& text, SourceLine line);
  /// For a line that both have, and that expands differently: the conditional around the macro that differs,
  /// or else the line that names the architecture.
  GatePlace place_of_changed_line(SourceLine line);

 private:
  struct Source {
    Strings lines;
    Outline outline;
  };

  /// A macro's definition, and the text that alone has it.
  struct Definition {
    const TextLine* text_line = nullptr;
    const UnitText* only_in = nullptr;
  };

  const Source& source_of(std::string_view file);
  GatePlace the_line_itself(SourceLine line);
  std::optional<Definition> differing_definition(std::string_view macro) const;
  std::optional<Definition> cause_among_macros(std::string_view code) const;

  const UnitText& one_;
  const UnitText& other_;
  std::map<std::string_view, Source> sources_;
};

}  // namespace cuship::audit
