#include "config/axes.hpp"

#include <fmt/format.h>

#include <list>

#include "config/expanded_size.hpp"
#include "config/names.hpp"
#include "config/variables.hpp"
#include "config/variant_keys.hpp"
#include "config/wheel_values.hpp"

namespace cuship::config {
namespace {

constexpr std::size_t most_axes = 16;
constexpr std::size_t most_combinations = 1000;
constexpr std::size_t most_exclusions = 256;

/// A variant's `python` and `torch` are axes within its job, and `exclude` can name them too.
bool is_axis_of_wheels(const std::string& name) { return name == "python" || name == "torch"; }

bool is_variant_key(const std::string& name) { return has(variant_keys(), name, &VariantKey::name); }

/// A list's items are taken whole, since one may be `80;90` or a path.
std::vector<YamlNode> values_of_axis(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::list) return words_of(node);
  std::vector<YamlNode> values = flat_items_of(node);
  for (YamlNode& value : values) {
    value.key = node.key;
    value.key_location = node.key_location;
    value.text = as_line(value);
  }
  return values;
}

bool holds_text(const YamlNode& node, const std::function<bool(const std::string&)>& test) {
  return test(node.text) ||
         std::ranges::any_of(node.children, [&](const YamlNode& child) { return holds_text(child, test); });
}

bool uses_variable(const YamlNode& node, const std::string& name) {
  return holds_text(node, [&](const std::string& text) { return contains(text, "${" + name + "}"); });
}

/// An excluded 2.6 stands for 2.6.0 and 2.6+cpu too.
bool is_same_value(const std::string& excluded, const std::string& value) {
  const std::string start = lower(excluded);
  const std::string whole = lower(value);
  return whole == start ||
         (Version::parse(start) && (whole.starts_with(start + ".") || whole.starts_with(start + "+")));
}

/// `variables` has each axis by its name as typed, less any `-`, which expand() takes for a name's end.
void fill_in(YamlNode& node, const Environment& variables, const Strings& typed_names) {
  for (const std::string& name : typed_names)
    node.text = replace_all(node.text, "${" + name + "}", "${" + replace_all(name, "-", "_") + "}");
  node.text = expand(node.text, variables);
  for (YamlNode& child : node.children) fill_in(child, variables, typed_names);
}

}  // namespace

bool may_name_an_axis(const YamlNode& node) {
  return holds_text(node, [](const std::string& text) {
    for (auto at = text.find("${"); at != std::string::npos; at = text.find("${", at + 1)) {
      if (text[at + 2] >= 'a' && text[at + 2] <= 'z') return true;
    }
    return false;
  });
}

std::vector<AxisExpander::Axis> AxisExpander::read_axes(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::map) {
    throw mistake_at(node, "this must be a map from each axis to its values",
                     R"(write one such as {cuda: ["12.8", "13.0"], cpu: x64})");
  }
  if (node.children.size() > most_axes)
    throw mistake_at(node, fmt::format("a variant can have at most {} axes", most_axes),
                     "use `env` for a fixed value");
  std::vector<Axis> axes;
  for (const YamlNode& list : node.children) {
    axes.push_back({&list, replace_all(lower(trim(list.key)), "_", "-"), values_of_axis(list)});
    if (axes.back().values.empty())
      throw mistake_at(list, fmt::format("the axis '{}' has no values", list.key), "list some, or remove it");
  }
  return axes;
}

const YamlNode* AxisExpander::given(const Fields& own, const std::string& key) const {
  const Fields& fields = own.contains(key) ? own : defaults_;
  const auto found = fields.find(key);
  return found == fields.end() || is_none(*found->second) ? nullptr : found->second;
}

void AxisExpander::check_limits(const std::vector<Axis>& axes, const Fields& own) {
  if (axes.empty()) return;
  std::size_t count = 1;
  for (const Axis& axis : axes) {
    count *= axis.values.size();
    if (combinations_ + count <= most_combinations) continue;
    throw Error(Failure::input,
                fmt::format("the axis '{}' takes the matrix past the limit of {} combinations", axis.name,
                            most_combinations),
                "list fewer values, or give `python` and `torch` as keys, whose wheels share one job",
                axis.node->key_location);
  }
  combinations_ += count;
  for (const Fields* fields : {&own, &defaults_}) {
    for (const auto& [key, node] : *fields)
      check_expanded_bytes(bytes_ += count * tree_bytes(*node), "its axes", node->location);
  }
}

void AxisExpander::check_axes(const std::vector<Axis>& axes, const Fields& own) const {
  std::set<std::string> names;
  for (const auto& [node, name, values] : axes) {
    const auto refuse = [&, node = node](const std::string& why, const std::string& fix) {
      return Error(Failure::input, fmt::format("the axis '{}' {}", node->key, why), fix, node->key_location);
    };
    if (!names.insert(name).second) throw refuse("is repeated", "keep one of the two");
    const auto is_plain = [](char c) { return is_letter_or_digit(c) || c == '-'; };
    if (name.empty() || node->key[0] < 'a' || node->key[0] > 'z' || !std::ranges::all_of(name, is_plain)) {
      throw refuse("cannot be a variable",
                   "start its name with a small letter, and go on with letters, digits, - and _");
    }
    std::set<std::string> seen;
    for (const YamlNode& value : values) {
      if (!seen.insert(lower(value.text)).second)
        throw mistake_at(value, fmt::format("the axis '{}' has '{}' twice", name, value.text), "keep one");
    }
    const auto uses_it = [node = node](const auto& field) { return uses_variable(*field.second, node->key); };
    if (!is_variant_key(name) && std::ranges::none_of(own, uses_it) &&
        std::ranges::none_of(defaults_, uses_it)) {
      const auto key = closest(name, variant_key_names());
      throw refuse(
          "is no key, and no value uses it",
          key ? "did you mean '" + *key + "'?" : "write ${" + node->key + "} where its value belongs");
    }
    if (own.contains(name) && !uses_it(*own.find(name))) {
      throw Error(Failure::input, fmt::format("'{}' is given here and as an axis", name),
                  "keep one of the two", own.at(name)->key_location);
    }
  }
}

void AxisExpander::compare(const std::vector<Exclusion>& exclusions, const std::string& axis,
                           const Strings& choices) {
  for (const Exclusion& exclusion : exclusions) {
    const auto named = std::ranges::find(exclusion, axis, &Axis::name);
    if (named == exclusion.end()) continue;
    for (const YamlNode& value : named->values) {
      Excluded& excluded = excluded_.at({value.location.line, value.location.column, value.text});
      for (const std::string& choice : excluded.is_met ? Strings{} : choices) {
        excluded.choices.insert(choice);
        excluded.is_met = excluded.is_met || is_same_value(value.text, choice);
      }
    }
  }
}

Variant AxisExpander::read_combination(const Fields& own, const std::vector<Axis>& axes,
                                       const Combination& combination, const Read& read) {
  Environment variables;
  Environment name_parts;
  Strings typed_names;
  Fields own_filled = own;
  Fields defaults_filled = defaults_;
  std::list<YamlNode> copies;
  YamlNode* name = own.contains("name") ? &copies.emplace_back(*own.at("name")) : nullptr;
  for (const Axis& axis : axes) {
    const std::string& typed = typed_names.emplace_back(axis.node->key);
    const std::string& value = variables[replace_all(typed, "-", "_")] = combination.at(axis.name)->text;
    name_parts[replace_all(typed, "-", "_")] = to_name_part(value);
    // Even an axis of one value is in the name, so that a second value renames nothing.
    if (name != nullptr && !uses_variable(*name, typed)) name->text += "-${" + typed + "}";
  }
  for (Fields* fields : {&own_filled, &defaults_filled}) {
    for (auto& [key, node] : *fields) {
      if (axes.empty() || !may_name_an_axis(*node)) continue;
      node = &copies.emplace_back(*node);
      fill_in(copies.back(), variables, typed_names);
      check_expanded_bytes(bytes_ += tree_bytes(*node), "its axes", node->location);
    }
  }
  for (const auto& [axis, value] : combination) {
    if (is_variant_key(axis)) own_filled.emplace(axis, value);
  }
  if (name != nullptr) {
    fill_in(*name, name_parts, typed_names);
    own_filled["name"] = name;
    if (const auto open = name->text.find("${"); open != std::string::npos) {
      const std::string unknown = name->text.substr(open + 2, name->text.find('}', open) - open - 2);
      throw mistake_at(
          *name, fmt::format("the variant has no axis '{}'", unknown),
          axes.empty() ? "add `axes: {" + unknown + ": [...]}`" : suggestion(unknown, typed_names));
    }
  }
  return read(own_filled, defaults_filled);
}

std::vector<AxisExpander::Exclusion> AxisExpander::read_exclusions(const YamlNode& node,
                                                                   const std::vector<Axis>& axes) {
  std::vector<Exclusion> exclusions;
  std::size_t count = 0;
  for (const YamlNode& entry : flat_items_of(node)) {
    for (Axis& axis : exclusions.emplace_back(read_axes(entry))) {
      count += axis.values.size();
      if (count > most_exclusions) {
        throw mistake_at(entry, fmt::format("`exclude` is past the limit of {} values", most_exclusions),
                         "split the variant");
      }
      for (YamlNode& value : axis.values) {
        if (axis.name == "python" && !has(axes, axis.name, &Axis::name))
          value.text = join(as_pythons(value), " ");
        excluded_.try_emplace({value.location.line, value.location.column, value.text}, Excluded{value});
      }
    }
    if (exclusions.back().empty())
      throw mistake_at(entry, "the exclusion names no axis",
                       R"(write one such as {cuda: "12.8", cpu: arm64})");
  }
  return exclusions;
}

std::vector<Variant> AxisExpander::expand(const Fields& own, const Read& read) {
  const YamlNode* axes_node = given(own, "axes");
  const std::vector<Axis> axes = axes_node != nullptr ? read_axes(*axes_node) : std::vector<Axis>{};
  check_limits(axes, own);
  check_axes(axes, own);
  const YamlNode* exclude = given(own, "exclude");
  const std::vector<Exclusion> exclusions =
      exclude != nullptr ? read_exclusions(*exclude, axes) : std::vector<Exclusion>{};

  std::vector<Combination> combinations(1);
  for (const Axis& axis : axes) {
    Strings choices;
    std::vector<Combination> longer;
    for (const YamlNode& value : axis.values) choices.push_back(value.text);
    for (const Combination& start : combinations) {
      for (const YamlNode& value : axis.values) longer.emplace_back(start)[axis.name] = &value;
    }
    combinations = std::move(longer);
    compare(exclusions, axis.name, choices);
  }

  std::vector<Variant> variants;
  for (const Combination& combination : combinations) {
    const auto is_excluded = [&](const WheelBuild& build) {
      return std::ranges::any_of(exclusions, [&](const Exclusion& exclusion) {
        return std::ranges::all_of(exclusion, [&](const Axis& axis) {
          std::string value = axis.name == "python" ? build.python : build.torch;
          if (!is_axis_of_wheels(axis.name)) value.clear();
          if (combination.contains(axis.name)) value = combination.at(axis.name)->text;
          return std::ranges::any_of(axis.values,
                                     [&](const YamlNode& one) { return is_same_value(one.text, value); });
        });
      });
    };
    if (is_excluded({})) continue;
    Variant variant = read_combination(own, axes, combination, read);
    compare(exclusions, "python", variant.pythons);
    compare(exclusions, "torch", variant.torches);
    std::ranges::copy_if(variant.wheel_builds(), std::back_inserter(variant.excluded), is_excluded);
    if (!variant.pythons.empty() && variant.wheel_builds().empty()) continue;
    // A release has one sdist, and every combination would give it the same name.
    if (!variants.empty() && variant.formats.size() > 1) std::erase(variant.formats, sdist_format);
    variants.push_back(std::move(variant));
  }
  if (variants.empty() && exclude != nullptr)
    throw mistake_at(*exclude, "`exclude` leaves nothing of the variant",
                     "exclude less, or remove the variant");
  return variants;
}

void AxisExpander::check_exclusions() const {
  for (const auto& [place, excluded] : excluded_) {
    const auto& [value, choices, is_met] = excluded;
    if (is_met) continue;
    if (choices.empty()) {
      mistakes_.add(value.key_location, fmt::format("the variant has no axis '{}'", value.key),
                    "name one that is under `axes`, or its `python` or `torch`");
    } else {
      mistakes_.add(value.location, fmt::format("the axis '{}' has no value '{}'", value.key, value.text),
                    "use one of: " + join({choices.begin(), choices.end()}, ", "));
    }
  }
}

}  // namespace cuship::config
