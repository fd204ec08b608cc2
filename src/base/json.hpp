#pragma once

// The one header that exposes a third-party type. Only sources and *_json.hpp headers include it.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/finding.hpp"

namespace cuship {

using Json = nlohmann::ordered_json;

/// Indented and ending in a newline. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& json);

/// Throws an input error that names `origin` when `text` is not JSON or nests absurdly deep.
Json parse_json(std::string_view text, const std::string& origin);

/// The library's complaint, without its code.
std::string complaint(const Json::exception& problem);

/// [{"rule", "severity", "message", "fix", and where known "subject", "file", "line", "column"}]
Json findings_json(const Findings& findings);

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

}  // namespace cuship
