#include "size/candidates.hpp"

#include <random>

#include "cuda/gpus.hpp"
#include "size/treemap.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

/// Each image is smaller than the one before it.
binary::Module module_with(const std::string& images) {
  binary::Module module{.has_wrapper = true};
  for (const std::string& name : split(images, " ")) {
    const bool is_ptx = name.starts_with("compute_");
    module.images.push_back({.type = is_ptx ? binary::ImageType::ptx : binary::ImageType::cubin,
                             .arch = cuda::parse_arch(name.substr(name.find('_') + 1)).value(),
                             .ptx_isa = is_ptx ? Version{{8, 0}} : Version{},
                             .stored_bytes = 8000 - 8 * module.images.size()});
  }
  return module;
}

std::string kept_of(const binary::Module& module, const std::vector<int>& gpus) {
  Strings names;
  for (const std::size_t index : size::images_to_keep(gpus, module, Os::linux_os))
    names.push_back(binary::image_name(module.images[index]));
  return join(names, " ");
}

TEST(ImagesToKeep, AreThoseThatEachGpuWouldLoad) {
  const binary::Module module = module_with("sm_75 sm_80 sm_86 sm_89 compute_80 sm_90 sm_90a compute_90");
  EXPECT_EQ(kept_of(module, {89}), "sm_89");
  EXPECT_EQ(kept_of(module, {80, 86}), "sm_80 sm_86");
  EXPECT_EQ(kept_of(module, {90}), "sm_90a");
  EXPECT_EQ(kept_of(module, {120}), "compute_90");
  EXPECT_EQ(kept_of(module_with("sm_75 sm_80 sm_90"), {86}), "sm_80");
  EXPECT_EQ(kept_of(module_with("sm_120a compute_80 sm_89"), {121}), "compute_80");
}

TEST(ImagesToKeep, AreAllCandidatesWhereTheOrderIsOnlyAssumed) {
  EXPECT_EQ(kept_of(module_with("sm_90 sm_120 sm_120a sm_120f compute_120"), {120}),
            "sm_120 sm_120a sm_120f");
  EXPECT_EQ(kept_of(module_with("sm_100f sm_103 sm_100a"), {103}), "sm_100f sm_103");
  EXPECT_EQ(kept_of(module_with("compute_80 compute_90 compute_120a"), {120}), "compute_90 compute_120a");
  EXPECT_EQ(kept_of(module_with("sm_90 sm_90 sm_80"), {90}), "sm_90 sm_90");
  // Nobody has seen whether a Jetson takes a desktop's cubin.
  EXPECT_EQ(kept_of(module_with("sm_75 sm_80 sm_86 compute_86 sm_89"), {87}), "sm_80 sm_86 compute_86");
  EXPECT_EQ(kept_of(module_with("sm_80 sm_87 compute_86"), {87}), "sm_87");
}

TEST(ImagesToKeep, IncludeOneThatAnOlderDriverCouldFallBackOn) {
  binary::Module module = module_with("sm_86 compute_80");
  module.images[0].codec = binary::Codec::zstd;
  EXPECT_EQ(kept_of(module, {86}), "sm_86 compute_80");
}

TEST(ImagesToKeep, AreTheSmallestAloneWhereNoneRuns) {
  EXPECT_EQ(kept_of(module_with("sm_90a sm_100a"), {75}), "sm_100a");
}

TEST(ImagesToKeep, AreAllInAModuleThatIsNotUnderstood) {
  const std::function<void(binary::Module&)> changes[] = {
      [](binary::Module& module) { module.linkage = binary::Linkage::relocatable; },
      [](binary::Module& module) { module.has_wrapper = false; },
      [](binary::Module& module) { module.images[0].type = binary::ImageType::unknown; },
      [](binary::Module& module) { module.images[0].type = binary::ImageType::lto_ir; },
      [](binary::Module& module) { module.images[0].unknown_flags = 0x800; },
      [](binary::Module& module) { module.images[0].stored_bytes += 4; }};
  for (const auto& change : changes) {
    binary::Module module = module_with("sm_75 sm_80 sm_90");
    change(module);
    EXPECT_THAT(size::images_to_keep({90}, module, Os::linux_os), ElementsAre(0, 1, 2));
  }
}

TEST(ImagesToKeep, NeverChangeAChoiceOfTheDriver) {
  std::mt19937 random(25);
  const Strings archs =
      split("52 61 72 75 80 86 87 89 90 90a 100 100a 100f 101 103f 110 120 120a 120f 121 121a", " ");
  for (int round = 0; round < 2000; ++round) {
    std::string images;
    for (unsigned i = random() % 9; i < 9; ++i)
      images += (random() % 3 == 0 ? " compute_" : " sm_") + archs[random() % archs.size()];
    const binary::Module module = module_with(images);
    std::vector<int> gpus;
    for (unsigned i = random() % 3; i < 3; ++i)
      gpus.push_back(cuda::known_gpus()[random() % cuda::known_gpus().size()].capability);
    const std::vector<std::size_t> kept = size::images_to_keep(gpus, module, Os::linux_os);
    for (const int gpu : gpus)
      ASSERT_EQ(size::chosen_among(kept, module, gpu),
                size::chosen_among(size::all_images(module), module, gpu))
          << images << " on " << gpu;
  }
}

TEST(Treemap, GivesEachSizeItsShareOfTheSpaceAndNoOverlap) {
  const std::vector<double> sizes = {600, 60, 40, 30, 20, 20, 10, 20};
  const std::vector<size::Rectangle> boxes = size::squarify(sizes, {10, 20, 40, 20});
  ASSERT_EQ(boxes.size(), sizes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const size::Rectangle& box = boxes[i];
    EXPECT_NEAR(box.width * box.height, sizes[i], 1e-6);
    EXPECT_TRUE(box.x >= 10 && box.y >= 20 && box.x + box.width < 50.001 && box.y + box.height < 40.001);
    for (std::size_t j = 0; j < i; ++j)
      EXPECT_TRUE(box.x > boxes[j].x + boxes[j].width - 1e-6 || box.y > boxes[j].y + boxes[j].height - 1e-6);
  }
}

}  // namespace
}  // namespace cuship::test
