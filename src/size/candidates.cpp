#include "size/candidates.hpp"

#include <numeric>

#include "binary/unpacker.hpp"
#include "cuda/driver.hpp"

namespace cuship::size {
namespace {

int driver_for(const binary::Image& image, Os os) {
  return binary::driver_need_of(image, std::nullopt, os).driver;
}

bool is_candidate(const binary::Image& image, const binary::Module& module, int gpu, Os os) {
  const cuda::Target target = binary::target_of(image).value();
  return cuda::may_run_on(target, gpu) &&
         std::ranges::none_of(module.images, [&](const binary::Image& other) {
           const cuda::Target rival = binary::target_of(other).value();
           return cuda::runs_on(rival, gpu) && cuda::is_surely_preferred(rival, target) &&
                  driver_for(other, os) <= driver_for(image, os);
         });
}

}  // namespace

std::optional<std::string_view> reason_to_leave(const binary::Module& module) {
  if (module.linkage == binary::Linkage::relocatable) return "they are relocatable, and may be linked again";
  if (!module.has_wrapper) return "they lie in the program's data, and it may load them in any way";
  // An entry of another length would leave the next ones misaligned when they move.
  const auto is_plain = [](const binary::Image& image) {
    return binary::can_open(image) && image.stored_bytes % 8 == 0;
  };
  if (module.images.size() > most_images || !std::ranges::all_of(module.images, is_plain))
    return "they hold a kind of image that is neither a plain cubin nor PTX";
  return std::nullopt;
}

std::vector<std::size_t> candidates_on(const std::vector<int>& gpus, const binary::Module& module, Os os) {
  std::vector<std::size_t> indexes = all_images(module);
  std::erase_if(indexes, [&](std::size_t index) {
    return std::ranges::none_of(gpus,
                                [&](int gpu) { return is_candidate(module.images[index], module, gpu, os); });
  });
  return indexes;
}

std::vector<std::size_t> images_to_keep(const std::vector<int>& gpus, const binary::Module& module, Os os) {
  if (module.images.empty() || reason_to_leave(module)) return all_images(module);
  std::vector<std::size_t> kept = candidates_on(gpus, module, os);
  if (kept.empty())
    kept.push_back(std::ranges::min_element(module.images, {}, &binary::Image::stored_bytes) -
                   module.images.begin());
  return kept;
}

std::optional<std::size_t> chosen_among(const std::vector<std::size_t>& indexes, const binary::Module& module,
                                        int gpu) {
  std::vector<cuda::Target> targets;
  targets.reserve(indexes.size());
  for (const std::size_t index : indexes) targets.push_back(binary::target_of(module.images[index]).value());
  const auto chosen = cuda::choose_image(targets, gpu);
  return chosen ? std::optional(indexes[*chosen]) : std::nullopt;
}

std::vector<std::size_t> all_images(const binary::Module& module) {
  std::vector<std::size_t> indexes(module.images.size());
  std::iota(indexes.begin(), indexes.end(), std::size_t{0});
  return indexes;
}

}  // namespace cuship::size
