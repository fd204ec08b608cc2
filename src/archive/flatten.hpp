#pragma once

// Archives for extractors that turn links into small text files. Every link given here must be sound.

#include "archive/listing.hpp"

namespace cuship::archive {

/// Removes every link. A library stays under its loader name alone, with a note that lists the names
/// dropped; any other link becomes a copy of what it leads to.
Findings flatten_links(Entries& entries, const LoaderName& loader_name);

/// A warning for each library that the loader would reach through a link.
Findings check_library_links(const Entries& entries, const LoaderName& loader_name);

}  // namespace cuship::archive
