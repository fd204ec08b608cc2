#include "init/setting.hpp"

#include "config/values.hpp"

namespace cuship::init {
namespace {

using config::YamlNode;

/// The value of `key` in `map`, in any spelling that a matrix takes. It is added, as a null, if it is not
/// there.
YamlNode& value_at(YamlNode& map, const std::string& key) {
  const auto found = std::ranges::find_if(
      map.children, [&](const YamlNode& child) { return replace_all(lower(child.key), "_", "-") == key; });
  return found != map.children.end() ? *found : map.children.emplace_back(YamlNode{.key = key});
}

void replace_value(YamlNode& node, YamlNode value) {
  value.key = node.key;
  node = std::move(value);
}

void set_variable(YamlNode& variables, const Setting& setting) {
  if (variables.kind != YamlNode::Kind::map) {
    const bool is_empty = variables.kind == YamlNode::Kind::null;
    replace_value(variables,
                  {.kind = YamlNode::Kind::map,
                   .children = is_empty ? std::vector<YamlNode>{} : config::as_variables(variables)});
  }
  auto found = std::ranges::find_if(variables.children, [&](const YamlNode& child) {
    return config::cmake_name(child.key) == setting.name;
  });
  if (found == variables.children.end())
    found = variables.children.insert(found, YamlNode{.key = setting.name});
  replace_value(*found, config::yaml_word(setting.value));
}

/// A command keeps the form that it was written in, as text or as a list.
void add_word(YamlNode& command, const Setting& setting) {
  const auto is_list = [](const YamlNode& node) { return node.kind == YamlNode::Kind::list; };
  const bool is_one_list = is_list(command) && std::ranges::none_of(command.children, is_list);
  if (is_list(command) && !is_one_list) {
    for (YamlNode& child : command.children) add_word(child, setting);
    return;
  }
  const std::vector<Strings> commands = config::as_commands(command);
  if (commands.size() > 1) {
    replace_value(command, {.kind = YamlNode::Kind::list});
    std::ranges::transform(commands, std::back_inserter(command.children), config::yaml_list);
    return add_word(command, setting);
  }
  if (tool_of(commands.front()) != setting.name) return;
  if (!is_one_list) replace_value(command, config::yaml_list(commands.front()));
  command.children.push_back(config::yaml_word(setting.value));
}

void apply_settings(YamlNode& matrix, std::size_t item, const Settings& settings) {
  YamlNode copy = matrix;
  YamlNode& defaults = value_at(copy, "defaults");
  YamlNode& variant = value_at(matrix, "variants").children.at(item);
  for (const Setting& setting : settings) {
    YamlNode& value = value_at(variant, setting.key);
    if (setting.key == "command") {
      if (value.kind == YamlNode::Kind::null) replace_value(value, value_at(defaults, "command"));
      add_word(value, setting);
    } else if (!setting.name.empty()) {
      set_variable(value, setting);
    } else {
      Findings mistakes;
      replace_value(value, config::parse_yaml(setting.value, "", mistakes));
    }
  }
}

}  // namespace

std::string to_string(const Setting& setting) {
  if (setting.key == "command") return setting.value;
  return setting.name.empty() ? setting.key + ": " + setting.value : setting.name + "=" + setting.value;
}

std::string tool_of(const Strings& command) {
  const std::string program = to_text(to_path(command.at(0)).stem());
  const std::string subcommand = command.size() > 1 ? command[1] : "";
  if (has(Strings{bootstrap_tool, "autogen", "bootstrap"}, program)) return bootstrap_tool;
  if (program == "meson" && subcommand == "compile") return ninja_tool;
  const std::string tool = program == "meson" ? program + " " + subcommand : program;
  return has(Strings{configure_tool, meson_setup_tool, meson_install_tool, ninja_tool, make_tool}, tool)
             ? tool
             : "";
}

fs::path folder_of_tool(const Strings& command, const fs::path& start) {
  const auto option = std::ranges::find(command, "-C");
  return command.end() - option > 1 ? start / to_path(option[1]) : start;
}

Setting option_setting(const std::vector<Strings>& commands, const std::string& name,
                       const std::string& value) {
  if (commands.empty()) return {"cmake", name, value};
  if (has(commands, meson_setup_tool, tool_of))
    return {"command", meson_setup_tool, "-D" + name + "=" + value};
  const char* tool = has(commands, configure_tool, tool_of) ? configure_tool : make_tool;
  return {"command", tool, name + "=" + value};
}

Draft::Draft(fs::path file, std::string text)
    : file_(std::move(file)), text_(std::move(text)), matrix_(config::parse_matrix(file_, text_)) {
  Findings mistakes;
  tree_ = config::parse_yaml(text_, to_text(file_), mistakes);
  YamlNode copy = tree_;
  for (YamlNode& item : value_at(copy, "variants").children)
    item_names_.push_back(value_at(item, "name").location);
}

std::size_t Draft::item_of(const config::Variant& variant) const {
  return static_cast<std::size_t>(std::ranges::find(item_names_, variant.place("name")) -
                                  item_names_.begin());
}

config::Variant Draft::variant_with(const config::Variant& variant, const Settings& settings) const {
  if (settings.empty()) return variant;
  YamlNode tree = tree_;
  apply_settings(tree, item_of(variant), settings);
  config::Variant changed =
      config::select_variants(config::parse_matrix(file_, config::yaml_block(tree, 0)), {variant.name})
          .front();
  changed.places = variant.places;
  return changed;
}

void Draft::add(const config::Variant& variant, const Settings& settings) {
  apply_settings(tree_, item_of(variant), settings);
  for (const Setting& setting : settings) {
    const std::string& own_name = setting.name.empty() ? setting.key : setting.name;
    if (!setting.why.empty()) comments_[setting.key == "command" ? setting.value : own_name] = setting.why;
  }
}

}  // namespace cuship::init
