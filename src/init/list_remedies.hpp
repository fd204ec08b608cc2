#pragma once

#include "init/remedies.hpp"

namespace cuship::init {

/// The ways to give a project the pinned list: its own variable in each likely spelling, and then by force.
std::vector<Remedy> list_remedies(const ProjectTraits& traits, const config::Variant& variant,
                                  const Trial& trial);

/// The names and other words in an error or a help text.
Strings words_in(std::string_view message);

}  // namespace cuship::init
