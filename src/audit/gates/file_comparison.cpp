#include "audit/gates/file_comparison.hpp"

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "cuda/driver.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

/// The architectures between the GPU's own and the one that it would run, newest first.
std::vector<cuda::Arch> archs_between(const Substitution& substitution) {
  std::vector<cuda::Arch> archs;
  for (const cuda::GpuFacts& facts : cuda::known_gpus()) {
    const int number = facts.capability;
    if (number > substitution.source.number && number < substitution.gpu && !facts.isolated &&
        facts.has_products)
      archs.push_back({number});
  }
  if (substitution.gpu >= 90) archs.push_back({substitution.gpu});
  if (substitution.gpu >= 100) archs.push_back({substitution.gpu, cuda::Suffix::f});
  std::ranges::reverse(archs);
  return archs;
}

}  // namespace

FileComparison::FileComparison(const CudaFile& file, const ComparisonOptions& options, Watching& watching)
    : file_(file),
      options_(options),
      watching_(watching),
      unit_(group_by_flags({file.command}, environment_with(options.env)).at(0)) {}

const DevicePass& FileComparison::pass(cuda::Arch arch) {
  Environment env = watching_.env;
  env.insert(options_.env.begin(), options_.env.end());
  return passes_.try_emplace(arch, unit_, file_.archs, arch, env).first->second;
}

const UnitText& FileComparison::text(cuda::Arch arch) {
  if (!texts_.contains(arch)) texts_.try_emplace(arch, pass(arch).preprocess(), unit_.folder);
  return texts_.at(arch);
}

TextDifference FileComparison::difference(const Substitution& substitution) {
  const cuda::Arch own = cuda::fullest_arch(substitution.gpu);
  return {text(substitution.source), substitution.source, text(own), own, options_.source_root};
}

bool FileComparison::code_differs(const Substitution& substitution, bool suspected) {
  const auto [own, built] = difference(substitution).texts_to_compile(suspected);
  if (own == built) return false;
  const DevicePass& front_end = pass(cuda::fullest_arch(substitution.gpu));
  const std::string key = sha256("gate " + front_end.front_end_identity() + sha256(own) + sha256(built));
  const Memory& store = options_.memory;
  if (const auto answer = store.get ? store.get(key) : std::nullopt) return answer != "same";
  const std::optional<bool> same = front_end.have_same_ir(own, built);
  if (!same) {
    watching_.is_lasting = false;  // It may have run out of memory.
    return true;
  }
  if (store.put) store.put(key, *same ? "same" : "differs");
  return !*same;
}

void FileComparison::find_edges(const Substitution& substitution, std::vector<Gate>& gates) {
  std::vector<Gate*> open;
  for (Gate& gate : gates) {
    gate.sides = {{cuda::Arch{0}, 0}, {cuda::fullest_arch(substitution.gpu), 1}};
    if (!gate.suspected) open.push_back(&gate);
  }
  for (const cuda::Arch arch : archs_between(substitution)) {
    if (open.empty()) return;
    try {
      const std::vector<Gate> still_crossed = difference({arch, substitution.gpu}).gates();
      std::erase_if(open,
                    [&](const Gate* gate) { return has(still_crossed, gate->location, &Gate::location); });
    } catch (const Error& error) {
      if (error.failure() == Failure::interrupted) throw;
      return;  // The file cannot be compiled for it, so it is no way out.
    }
    for (Gate* gate : open) gate->sides[arch] = 1;
  }
}

}  // namespace cuship::audit
