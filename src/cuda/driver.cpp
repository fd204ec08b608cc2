#include "cuda/driver.hpp"

#include <tuple>

#include "cuda/gpus.hpp"
#include "cuda/toolkits.hpp"

namespace cuship::cuda {
namespace {

/// Whether the GPU runs cubins of an older minor version. A capability that the table lacks might be another
/// Tegra, so it is taken not to.
bool shares_cubins(int capability) {
  const GpuFacts* facts = find_gpu_facts(capability);
  return facts != nullptr && !facts->isolated;
}

/// The driver of the first toolkit that `is_new_enough`, or else just past the newest that is known.
template <typename Predicate>
int paired_driver(Os os, Predicate is_new_enough) {
  int driver = 0;
  for (const ToolkitFacts& facts : known_toolkits()) {
    driver = facts.driver_on(os);
    if (is_new_enough(facts)) return driver;
  }
  return driver + 1;
}

int ptx_driver(const Version& ptx_isa, Os os) {
  return paired_driver(os, [&](const ToolkitFacts& facts) { return facts.ptx_isa >= ptx_isa; });
}

int ptx_driver_of_toolkit(const Version& toolkit, Os os) {
  if (const ToolkitFacts* facts = find_toolkit_facts(toolkit)) return ptx_driver(facts->ptx_isa, os);
  return paired_driver(os, [&](const ToolkitFacts& facts) { return facts.version >= toolkit.release(); });
}

}  // namespace

DriverNeed driver_need(ImageKind kind, const std::optional<Version>& toolkit,
                       const std::optional<Version>& ptx_isa, bool zstd, Os os) {
  DriverNeed need;
  if (toolkit) need.driver = major_version_driver(*toolkit, os);
  if (zstd && zstd_driver > need.driver) need = {zstd_driver, DriverNeed::Cause::compression};
  if (kind == ImageKind::ptx && (ptx_isa || toolkit)) {
    const int driver = ptx_isa ? ptx_driver(*ptx_isa, os) : ptx_driver_of_toolkit(*toolkit, os);
    if (driver > need.driver) need = {driver, DriverNeed::Cause::ptx};
  }
  return need;
}

bool runs_on(const Target& target, int capability) {
  const int number = target.arch.number;
  if (number == capability) return true;
  if (number > capability || target.arch.suffix == Suffix::a) return false;
  if (target.kind == ImageKind::ptx && target.arch.suffix == Suffix::none) return true;
  return number / 10 == capability / 10 && shares_cubins(number) && shares_cubins(capability);
}

bool is_preferred(const Target& challenger, const Target& earlier) {
  const auto rank = [](const Target& target) {
    return std::tuple(target.kind == ImageKind::cubin, target.arch.number, target.arch.suffix == Suffix::a,
                      target.arch.suffix == Suffix::f);
  };
  return rank(challenger) > rank(earlier);
}

std::optional<std::size_t> choose_image(const std::vector<Target>& images, int capability) {
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (runs_on(images[i], capability) && (!chosen || is_preferred(images[i], images[*chosen]))) chosen = i;
  }
  return chosen;
}

bool may_run_on(const Target& target, int capability) {
  const int number = target.arch.number;
  const auto is_thor = [](int each) { return each == 101 || each == 110; };
  return runs_on(target, capability) || (is_thor(number) && is_thor(capability)) ||
         (number < capability && number / 10 == capability / 10 && target.arch.suffix != Suffix::a);
}

bool is_surely_preferred(const Target& challenger, const Target& other) {
  return is_preferred(challenger, other) &&
         (challenger.kind != other.kind || challenger.arch.suffix == other.arch.suffix ||
          challenger.arch.number < 100);
}

Arch fullest_arch(int capability) { return {capability, capability >= 90 ? Suffix::a : Suffix::none}; }

}  // namespace cuship::cuda
