#include "cuda/torch_version.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace cuship::cuda {

std::optional<TorchVersion> TorchVersion::parse(std::string_view text) {
  const Strings parts = split_exactly(lower(text), '+');
  const Strings numbers = split_exactly(parts.at(0), '.');
  const auto is_plain = [](char c) { return is_letter_or_digit(c) || c == '.' || c == '+'; };
  if (parts.size() > 2 || has(parts, "") || numbers.size() < 2 || has(numbers, "") ||
      !Version::parse(numbers[0] + "." + numbers[1]) || !std::ranges::all_of(text, is_plain))
    return std::nullopt;
  return TorchVersion{parts[0], parts.size() > 1 ? parts[1] : ""};
}

Version TorchVersion::release() const { return Version::find_in(number).value_or(Version{}).release(); }

bool TorchVersion::matches(const TorchVersion& request) const {
  return number == request.number || number.starts_with(request.number + ".");
}

std::string to_string(const TorchVersion& version) {
  return version.build.empty() ? version.number : version.number + "+" + version.build;
}

std::string torch_build_for(const std::optional<Version>& toolkit) {
  return toolkit ? fmt::format("cu{}{}", toolkit->part(0), toolkit->part(1)) : "cpu";
}

}  // namespace cuship::cuda
