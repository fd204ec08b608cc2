#pragma once

// Which of a module's images the driver loads on a GPU, and how new that driver must be.

#include <optional>
#include <vector>

#include "base/version.hpp"
#include "cuda/arch.hpp"
#include "cuda/platform.hpp"

namespace cuship::cuda {

/// The oldest driver branch that loads an image, and what sets it.
struct DriverNeed {
  enum class Cause { toolkit, compression, ptx, gpu };
  int driver = 0;  ///< 0: not known.
  Cause cause = Cause::toolkit;

  auto operator<=>(const DriverNeed&) const = default;
};

/// `toolkit` built the image; only its major version matters for a cubin. `ptx_isa`, read from the image,
/// takes its place for PTX. Beyond the toolkit table the answer is only a lower bound.
DriverNeed driver_need(ImageKind kind, const std::optional<Version>& toolkit,
                       const std::optional<Version>& ptx_isa, bool zstd, Os os);

/// Whether a GPU of this capability can use the image, given a new enough driver.
bool runs_on(const Target& target, int capability);

/// Whether the driver takes `challenger` in place of `earlier` when the GPU can use both.
bool is_preferred(const Target& challenger, const Target& earlier);

/// The index of the image that the driver takes from one module, if the GPU can use any.
std::optional<std::size_t> choose_image(const std::vector<Target>& images, int capability);

/// Whether the driver might take the image on this GPU. It is wider than runs_on(), which counts only on what
/// NVIDIA promises: a Jetson may well load the cubin of a desktop GPU of its generation.
bool may_run_on(const Target& target, int capability);

/// Whether is_preferred() holds by a measurement or by NVIDIA's word. How the suffixes rank from Blackwell on
/// is only assumed.
bool is_surely_preferred(const Target& challenger, const Target& other);

/// The target with everything that this GPU offers: 86, or 90a where there is a suffixed one.
Arch fullest_arch(int capability);

}  // namespace cuship::cuda
