#pragma once

// Places where device code changes with the architecture that it is compiled for.

#include <map>
#include <optional>
#include <set>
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
  /// The code differs, and that may be of no account: the architecture is only used as a value, or the gate
  /// is in an installed Python package.
  bool suspected = false;
  std::set<std::string> reaches;  ///< Of a compared gate, the CUDA files whose code it may change.

  /// The side of architectures for which an enclosing gate leaves this one out.
  static constexpr int unreached = -1;

  int side_of(cuda::Arch arch) const;
  /// Whether code compiled for `source` differs here from what this GPU's own architecture would get.
  bool separates(cuda::Arch source, int capability) const;
  /// The architectures at which the side changes, oldest first.
  std::vector<cuda::Arch> edges() const;

  bool operator==(const Gate&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.location, self.condition, self.sides, self.suspected, self.reaches);
  }
};

/// `#if __CUDA_ARCH__ >= value`
Gate threshold_gate(int value);

/// The thresholds at which CUDA itself gains features. They stand in when a project's gates are not known.
const std::vector<Gate>& feature_levels();

/// A GPU that runs code which was compiled for another architecture than its own.
struct Substitution {
  cuda::Arch source;
  int gpu = 0;

  auto operator<=>(const Substitution&) const = default;
  static auto fields(auto& self) { return std::tie(self.source, self.gpu); }
};

/// What `gpu` would run of `targets` in place of its own code. Nothing if it runs its own, or none of them.
std::optional<Substitution> substitution_on(int gpu, const std::vector<cuda::Target>& targets);

/// What the real compiler showed for one substitution.
struct Comparison {
  std::set<std::string> files;                  ///< The CUDA files that were compared.
  std::vector<Gate> gates;                      ///< Those that are crossed.
  std::map<std::string, std::string> failures;  ///< Those of `files` that could not be, each with the cause.

  /// Adds `gate`, or else what it reaches to the one at its place.
  void add(const Gate& gate);
  void add(const Comparison& other);

  static auto fields(auto& self) { return std::tie(self.files, self.gates, self.failures); }
};

using Comparisons = std::map<Substitution, Comparison>;

/// What is known of a project's gates.
struct Gates {
  std::vector<Gate> list;  ///< Those of the quick search, and the declared ones.
  bool searched = false;   ///< The source was read, so an empty list means that there are none.
  Findings findings;       ///< What the search could not read.
  Comparisons compared;    ///< Where there is one, it overrules the quick search.

  bool known() const { return searched || !list.empty(); }
  /// `list`, and the certain gates that only a comparison found.
  std::vector<Gate> all() const;
};

/// "900a" for the architecture 90a: its value of __CUDA_ARCH__, with its suffix.
std::string edge_text(cuda::Arch edge);
/// "800, 890, 900a": the edges of all of `gates`, as values of __CUDA_ARCH__.
std::string edges_text(const std::vector<Gate>& gates);

}  // namespace cuship::audit
