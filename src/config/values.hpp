#pragma once

// Typed values from YAML nodes. Each function throws an input error at the node's place; Mistakes gathers
// those, so that one run reports them all.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/version.hpp"
#include "config/yaml.hpp"

namespace cuship::config {

class Mistakes {
 public:
  void add(const Location& location, std::string message, std::string fix);
  void add(const Findings& findings);
  /// Runs `action` and keeps the input error that it throws, placing it at `node` if it has no place.
  void attempt(const Node& node, const std::function<void()>& action);
  /// Throws them all, in file order and each once, if there are any.
  void throw_if_any() const;

 private:
  Findings findings_;
};

Error mistake_at(const Node& node, std::string message, std::string fix);
/// "did you mean 'x'?", or else the whole choice.
std::string suggestion(const std::string& word, const Strings& choices);

/// A map's values by their known key. Letter case, and `_` for `-`, are forgiven. Keys that start with `x-`
/// are left for anchors.
using Fields = std::map<std::string, const Node*>;
Fields fields_of(const Node& map, const Strings& known, const std::string& what, Mistakes& mistakes);
/// Calls `read` with the field if it is there.
void read_field(const Fields& fields, const std::string& key, Mistakes& mistakes,
                const std::function<void(const Node&)>& read);
/// Checks the `schema` field, which may be left out.
void check_schema(const Fields& fields);

/// A list's items; any other value stands for a list of one.
std::vector<const Node*> items_of(const Node& node);

/// Any scalar, exactly as typed.
std::string as_text(const Node& node);
/// One trimmed line, not empty.
std::string as_line(const Node& node);
/// Text that can be part of a file name on every system.
std::string as_name(const Node& node);
/// A path that stays inside the folder it starts from, with forward slashes. "." gives empty text.
std::string as_inner_path(const Node& node);
/// One of `choices`, in any letter case.
std::string as_choice(const Node& node, const Strings& choices);
bool as_boolean(const Node& node);
bool is_boolean(const Node& node);
int as_integer(const Node& node, int lowest, int highest);
std::uint64_t as_size(const Node& node);
/// With a major and a minor part at least, like `example`.
Version as_version(const Node& node, const std::string& example);

/// A list, or one string with `separators`, as a scalar node for each word.
std::vector<Node> words_of(const Node& node, std::string_view separators = ";, \t\n");
Strings as_words(const Node& node, std::string_view separators = ";, \t\n");
/// A list of arguments, or a string split as a shell would split it.
Strings as_arguments(const Node& node);
/// One command or several.
std::vector<Strings> as_commands(const Node& node);
/// A map, or NAME=VALUE words. A list as a value is joined with `;`.
std::vector<Node> as_variables(const Node& node);

}  // namespace cuship::config
