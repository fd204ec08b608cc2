#pragma once

// Fills in the Mustache templates of templates/. Their tags stand in <% and %>, since GitHub uses braces.

#include <kainjow/mustache.hpp>
#include <string>

namespace cuship::github {

using TemplateValue = kainjow::mustache::data;
using TemplateList = kainjow::mustache::list;
using TemplateValues = kainjow::mustache::object;

/// A YAML scalar that GitHub reads back as exactly `text`, never as an expression.
std::string literal(const std::string& text);

/// The text of templates/workflow.yml with `values`.
std::string render_workflow(TemplateValues values);

}  // namespace cuship::github
