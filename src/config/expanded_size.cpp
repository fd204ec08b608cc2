#include "config/expanded_size.hpp"

#include <fmt/format.h>

#include "config/values.hpp"

namespace cuship::config {
namespace {

constexpr std::size_t most_expanded_bytes = 256'000'000;

std::size_t bytes_of(const Profile& profile) {
  std::size_t bytes = profile.description.size();
  for (const auto& [toolkit, pin] : profile.pins)
    bytes += (1 + pin.archs.size() + pin.gpus.size()) * sizeof(YamlNode);
  return bytes;
}

}  // namespace

void check_expanded_bytes(std::size_t bytes, const std::string& cause, const Location& location) {
  if (bytes <= most_expanded_bytes) return;
  throw Error(Failure::input,
              fmt::format("with {}, the matrix grows to {}; the limit is {}", cause, format_size(bytes),
                          format_size(most_expanded_bytes)),
              "split it into several matrices", location);
}

void check_expanded_size(const YamlNode& root, const std::vector<const YamlNode*>& variants,
                         const ProfileSource& profiles) {
  const YamlNode* defaults = root.child("defaults");
  std::size_t bytes = defaults != nullptr ? tree_bytes(*defaults) * variants.size() : 0;
  std::map<std::string, std::size_t> uses;
  for (const YamlNode* variant : variants) {
    for (const YamlNode* keys : {variant, defaults}) {
      const YamlNode* profile =
          keys != nullptr && bytes <= most_expanded_bytes ? keys->child("profile") : nullptr;
      if (profile != nullptr) ++uses[profile->text];
    }
  }
  Mistakes reported_later;
  for (const auto& use : uses)
    reported_later.attempt(root, [&] { bytes += use.second * bytes_of(profiles(use.first)); });
  check_expanded_bytes(bytes,
                       fmt::format("the defaults and profiles in each of its {} variants", variants.size()),
                       root.location);
}

}  // namespace cuship::config
