#include "github/workflow_template.hpp"

#include "base/embedded.hpp"
#include "config/yaml.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> workflow_templates();
}

namespace cuship::github {
namespace {

/// Mustache's rule is that a line with nothing but a section, a partial or a comment leaves no line. The
/// library keeps some of those, so they and the blank lines are joined to the line before.
std::string with_tag_lines_joined(std::string_view source) {
  std::string text = "{{=<% %>=}}";
  for (const std::string& line : split_exactly(source.substr(0, source.find_last_not_of('\n') + 1), '\n')) {
    const bool is_tag = line.starts_with("<%") && contains("#^/>!", line.substr(2, 1));
    text += line.empty() ? "<%&newline%>" : (is_tag ? "" : "\n") + line;
  }
  return text;
}

}  // namespace

std::string literal(const std::string& text) {
  if (!contains(text, "${{")) return config::yaml_scalar(text);
  return config::yaml_scalar("${{ '" + replace_all(text, "'", "''") + "' }}");
}

std::string render_workflow(TemplateValues values) {
  values.emplace("newline", "\n");
  for (const EmbeddedFile& file : embedded::workflow_templates())
    values.emplace(file.name, with_tag_lines_joined(file.text));
  kainjow::mustache::mustache workflow(values.at("workflow.yml").string_value());
  workflow.set_custom_escape(literal);
  return std::string(trim(workflow.render(values))) + "\n";
}

}  // namespace cuship::github
