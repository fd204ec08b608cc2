#pragma once

// Places where device code changes with the architecture that it is compiled for.

#include <map>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "cuda/arch.hpp"

namespace cuship::audit {

struct Gate {
  Location location;      ///< Relative to the source root. Empty unless it was found in the source.
  std::string condition;  ///< "#if __CUDA_ARCH__ >= AMPERE", or what a feature level brings.
  /// Which code each architecture gets: equal numbers mean equal code. One that is not listed goes with the
  /// nearest listed one below it.
  std::map<cuda::Arch, int> sides;

  /// The side of architectures for which an enclosing gate leaves this one out.
  static constexpr int unreached = -1;

  int side_of(cuda::Arch arch) const;
  /// Whether code compiled for `source` differs here from what this GPU's own architecture would get.
  bool separates(cuda::Arch source, int capability) const;
  /// The architectures at which the side changes, oldest first.
  std::vector<cuda::Arch> edges() const;

  bool operator==(const Gate&) const = default;
};

/// `#if __CUDA_ARCH__ >= value`
Gate threshold_gate(int value);

/// The thresholds at which CUDA itself gains features. They stand in when a project's gates are not known.
const std::vector<Gate>& feature_levels();

/// What is known of a project's gates.
struct Gates {
  std::vector<Gate> list;
  bool searched = false;  ///< The source was read, so an empty list means that there are none.
  Findings findings;      ///< What the search could not read.

  bool known() const { return searched || !list.empty(); }
};

/// "800, 890, 900a": the edges of all of `gates`, as values of __CUDA_ARCH__.
std::string edges_text(const std::vector<Gate>& gates);

}  // namespace cuship::audit
