#pragma once

#include "audit/gates/source_set.hpp"

namespace cuship::audit {

/// The identifiers that can change a conditional's result: those in a condition and, in turn, those in the
/// bodies of such macros.
struct Influences {
  std::unordered_set<std::string_view> names;
  bool pastes = false;  ///< One of the macros builds names with ##, so any macro may be among them.
};

/// It points into both arguments. `flags` may define macros.
Influences influences_in(const SourceSet& sources, const Strings& flags);

/// The group's files for the quick search, which reads each once for every architecture. A library such as
/// PyTorch has thousands of headers, so those are left to the preprocessor if they cannot change a
/// conditional of the project's.
SourceSet sources_to_search(const CompileGroup& group);

}  // namespace cuship::audit
