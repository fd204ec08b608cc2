#pragma once

// What could go from the files of a survey.

#include "size/survey.hpp"

namespace cuship::size {

/// An architecture whose machine code is mostly that of an earlier one.
struct Twin {
  const ImageSurvey* image = nullptr;
  std::string same_as;
  double share = 0;  ///< Of its machine code, from 0 to 1.
  /// Why it must stay. Empty if every GPU that runs it would run the same bytes without it, across no gate.
  std::string obstacle;

  const Likeness& likeness() const { return image->likenesses.at(same_as); }
};

/// The results point into `survey`. `gates` are those that are known of its source.
std::vector<Twin> twins_in(const Survey& survey, const std::vector<audit::Gate>& gates);

struct Saving {
  Finding finding;  ///< A note, whose fix says what to do.
  std::uint64_t bytes = 0;
  std::string risk;
  bool is_advised = true;  ///< False: `bytes` is only what it would save, and the fix says to keep it.
};

/// Those that are advised come first, and then the largest.
std::vector<Saving> savings_in(const Survey& survey, const std::vector<Twin>& twins);

/// Adds the largest saving in `archive` to `findings`, which call it too large, unless all are accepted.
void point_to_largest_saving(Findings& findings, const fs::path& archive,
                             const std::vector<audit::Gate>& gates = {});

}  // namespace cuship::size
