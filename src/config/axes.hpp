#pragma once

// `axes` and `exclude`: from one item of `variants` to a variant for each combination of values.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "config/matrix.hpp"
#include "config/values.hpp"

namespace cuship::config {

/// Whether a value holds a ${NAME} in lower case, and so may mean nothing until an axis is filled in.
bool may_name_an_axis(const YamlNode& node);

class AxisExpander {
 public:
  /// Reads one variant from its own keys and the defaults, in which the axes have been filled in.
  using Read = std::function<Variant(const Fields& own, const Fields& defaults)>;

  AxisExpander(const Fields& defaults, Mistakes& mistakes) : defaults_(defaults), mistakes_(mistakes) {}

  /// The variants of one item, whose keys are `own`. The last axis changes fastest.
  std::vector<Variant> expand(const Fields& own, const Read& read);
  /// Reports each value under `exclude` that none of the items so far has had.
  void check_exclusions() const;

 private:
  struct Axis {
    const YamlNode* node = nullptr;
    std::string name;  ///< In lower case, with `-` for `_`, as keys are.
    std::vector<YamlNode> values;
  };
  /// An axis's value, by the axis's name.
  using Combination = std::map<std::string, const YamlNode*>;
  /// The values of each axis that it names. It leaves out what has one of them on every such axis.
  using Exclusion = std::vector<Axis>;
  /// A value under `exclude`, and what it has been compared with.
  struct Excluded {
    YamlNode value;
    std::set<std::string> choices;
    bool is_met = false;
  };

  static std::vector<Axis> read_axes(const YamlNode& node);
  const YamlNode* given(const Fields& own, const std::string& key) const;
  void check_axes(const std::vector<Axis>& axes, const Fields& own) const;
  void check_limits(const std::vector<Axis>& axes, const Fields& own);
  std::vector<Exclusion> read_exclusions(const YamlNode& node, const std::vector<Axis>& axes);
  void compare(const std::vector<Exclusion>& exclusions, const std::string& axis, const Strings& choices);
  Variant read_combination(const Fields& own, const std::vector<Axis>& axes, const Combination& combination,
                           const Read& read);

  const Fields& defaults_;
  Mistakes& mistakes_;
  std::map<std::tuple<int, int, std::string>, Excluded> excluded_;
  // These two count for the whole matrix.
  std::size_t combinations_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace cuship::config
