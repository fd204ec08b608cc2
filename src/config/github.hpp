#pragma once

// The matrix's `github` key, and the values of the variant keys that only workflows read.

#include <optional>
#include <string>
#include <vector>

#include "config/values.hpp"

namespace cuship::config {

/// A job of the user's own.
struct OwnJob {
  std::string id;
  YamlNode body;  ///< As written, less `needs` and `files`.
  Strings needs;  ///< Variants, other such jobs, or after_publishing.
  Strings files;  ///< Patterns for what it adds to the release.
  Location location;

  bool is_conditional() const { return body.child("if") != nullptr; }
};

/// In a job's `needs`: it runs once the release is out, so the check "all builds" cannot wait for it.
inline constexpr const char* after_publishing = "publish";

/// Where on GitHub Pages the pip index is.
struct PagesIndex {
  std::string branch = "gh-pages";
  std::string folder = "whl";  ///< Empty: the top of the branch.
};

/// How the release of a tag, or the rolling one of a branch, is published.
struct Publishing {
  std::string branch;  ///< Only a rolling release has one.
  std::string tag;     ///< With variables. For the release of a tag, what that tag must be; empty: any.
  std::string title;   ///< With variables. Empty: the heading of `notes`, or else the tag.
  std::string notes;   ///< A file in the repository.
  std::optional<Strings> prerelease;  ///< Patterns for tags. Unset: those whose version says so.
  bool partial = false;
  bool draft = false;
  bool attest = false;
  std::optional<PagesIndex> index;
  Strings pypi;                            ///< The variants whose wheels and sdists go there.
  std::map<std::string, Location> places;  ///< Of each key that is given.
};

struct Github {
  std::optional<YamlNode> triggers;
  YamlNode checkout;  ///< Inputs of actions/checkout.
  Strings cache_branches;
  std::vector<OwnJob> jobs;
  Publishing release;
  std::optional<Publishing> rolling;
};

Github read_github(const YamlNode& node, Mistakes& mistakes);

/// GitHub steps as written, as one list.
YamlNode as_steps(const YamlNode& node);
/// The names of environment variables.
Strings as_secret_names(const YamlNode& node);

}  // namespace cuship::config
