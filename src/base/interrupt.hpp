#pragma once

#include "base/error.hpp"
#include "base/system.hpp"

namespace cuship {

/// Long loops call this, so that Ctrl-C unwinds them through their destructors.
inline void throw_if_interrupted() {
  if (interrupted()) throw Error(Failure::interrupted, "interrupted");
}

}  // namespace cuship
