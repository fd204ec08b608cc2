#pragma once

// Fills in Module::parts.

#include <vector>

#include "binary/ar.hpp"
#include "binary/binary.hpp"

namespace cuship::binary {

/// In a program or shared library, which parts went into which link is only settled at run time. Every part
/// went into some link, so each link gets them all, which can only understate where it runs.
void connect_links(Binary& binary);

/// A static library may also hold parts that no link took. There, a link's object defines a symbol for each
/// of its parts, which that part's object calls.
void connect_links_among_members(Binary& library, const std::vector<ArMember>& members);

}  // namespace cuship::binary
