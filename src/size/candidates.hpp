#pragma once

// Which of a module's images a GPU might run.

#include <optional>
#include <string_view>
#include <vector>

#include "binary/module.hpp"
#include "cuda/platform.hpp"

namespace cuship::size {

/// No compile gives a module nearly so many. The limit keeps the comparison of each image with every other
/// quick.
inline constexpr std::size_t most_images = 256;

/// Why no image may be taken out of the module, as the end of "... are left whole". Nothing if only the
/// driver chooses among them.
std::optional<std::string_view> reason_to_leave(const binary::Module& module);

/// The indexes of the images that the driver might choose on any of `gpus`, in order. An image is ruled out
/// only by one that the GPU surely runs and prefers, and that needs no newer driver. The module must have no
/// reason to be left whole.
std::vector<std::size_t> candidates_on(const std::vector<int>& gpus, const binary::Module& module, Os os);

/// What a part for `gpus` keeps of the module. Where they can run nothing it keeps the smallest image, so
/// that the driver and the audit still see a module with no code for them, as in the whole.
std::vector<std::size_t> images_to_keep(const std::vector<int>& gpus, const binary::Module& module, Os os);

/// The index of the image that the audit's model of the driver chooses among `indexes`.
std::optional<std::size_t> chosen_among(const std::vector<std::size_t>& indexes, const binary::Module& module,
                                        int gpu);

/// 0, 1, ... for each image.
std::vector<std::size_t> all_images(const binary::Module& module);

}  // namespace cuship::size
