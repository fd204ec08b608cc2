#pragma once

// How one CUDA file's text differs between the architecture that a GPU would run and the GPU's own.

#include <utility>

#include "audit/gates/gates.hpp"
#include "audit/gates/unit_text.hpp"

namespace cuship::audit {

/// It points into the two texts.
class TextDifference {
 public:
  /// Places are named relative to `source_root`.
  TextDifference(const UnitText& built, cuda::Arch built_arch, const UnitText& own, cuda::Arch own_arch,
                 const fs::path& source_root);

  /// The places that decide the differences outside CUDA's own headers. They have no sides.
  const std::vector<Gate>& gates() const { return gates_; }
  /// How many lines differ by the certain gates, or by the suspected ones.
  std::size_t changed_lines(bool suspected) const;

  /// Two texts for the front end. The first is that of the GPU's own architecture. The second differs from it
  /// only at the certain gates, or only at the suspected ones, where it has the built architecture's code.
  /// Shared code stands on the same line numbers in both, since the IR holds positions.
  std::pair<std::string, std::string> texts_to_compile(bool suspected) const;

 private:
  struct Match {
    const TextLine* built = nullptr;
    const TextLine* own = nullptr;
    std::optional<std::size_t> gate;  ///< Unset where there is no difference that counts.
  };

  void align(const UnitText& built, const UnitText& own);
  std::size_t add_gate(Gate gate);
  bool differs(const Match& match, bool suspected) const;

  std::vector<Match> matches_;
  std::vector<Gate> gates_;
};

}  // namespace cuship::audit
