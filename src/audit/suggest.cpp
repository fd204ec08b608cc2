#include "audit/suggest.hpp"

#include <climits>
#include <set>
#include <tuple>

#include "audit/fixes.hpp"
#include "audit/gate_judge.hpp"
#include "cuda/gpus.hpp"

namespace cuship::audit {
namespace {

constexpr int front_end_cost = 2;
constexpr int assembler_cost = 1;

/// A GPU, and the targets that it would be content to run, nearest first.
struct Want {
  int gpu = 0;
  std::vector<cuda::Target> targets;
};

/// nvcc refuses native code for both 120 and 120f.
bool clashes(const cuda::Target& added, const std::vector<cuda::Target>& list) {
  return std::any_of(list.begin(), list.end(), [&](const cuda::Target& other) {
    return added.kind == cuda::ImageKind::cubin && other.kind == added.kind &&
           other.arch.number == added.arch.number && other.arch.suffix != cuda::Suffix::a &&
           added.arch.suffix != cuda::Suffix::a;
  });
}

/// Finds the cheapest list by branch and bound. Adding a target can change which image the driver picks for a
/// GPU that was served already, so each step checks every GPU again.
class ListSearch {
 public:
  explicit ListSearch(std::vector<Want> wants) : wants_(std::move(wants)) { extend(); }

  /// The cheapest list. Nothing if the wants contradict each other.
  const std::optional<std::vector<cuda::Target>>& best() const { return best_; }

 private:
  bool is_met(const Want& want) const {
    const auto chosen = cuda::choose_image(list_, want.gpu);
    return chosen && has(want.targets, list_[*chosen]);
  }

  /// A lower bound on what the unmet wants will still cost: those that share no architecture each need a
  /// target of their own.
  int least_further_cost(const std::vector<const Want*>& unmet) const {
    std::set<cuda::Arch> claimed;
    int cost = 0;
    for (const Want* want : unmet) {
      const auto is_claimed = [&](const cuda::Target& target) { return claimed.contains(target.arch); };
      if (std::any_of(want->targets.begin(), want->targets.end(), is_claimed)) continue;
      int cheapest = front_end_cost + assembler_cost;
      for (const cuda::Target& target : want->targets) {
        claimed.insert(target.arch);
        const bool paid = std::any_of(list_.begin(), list_.end(),
                                      [&](const cuda::Target& listed) { return listed.arch == target.arch; });
        cheapest = std::min(cheapest, (paid ? 0 : front_end_cost) +
                                          (target.kind == cuda::ImageKind::cubin ? assembler_cost : 0));
      }
      cost += cheapest;
    }
    return cost;
  }

  void extend() {
    std::vector<const Want*> unmet;
    for (const Want& want : wants_) {
      if (!is_met(want)) unmet.push_back(&want);
    }
    const int cost = compile_cost(list_);
    if (cost + least_further_cost(unmet) >= best_cost_) return;
    if (unmet.empty()) {
      best_ = list_;
      best_cost_ = cost;
      return;
    }
    for (const cuda::Target& target : unmet.front()->targets) {
      if (has(list_, target) || clashes(target, list_)) continue;
      list_.push_back(target);
      if (is_met(*unmet.front())) extend();
      list_.pop_back();
    }
  }

  std::vector<Want> wants_;
  std::vector<cuda::Target> list_;
  std::optional<std::vector<cuda::Target>> best_;
  int best_cost_ = INT_MAX;
};

/// Every target that the driver floor allows, in the order of preference among equals.
std::vector<cuda::Target> allowed_targets(const Request& request, int gpu, bool allow_jit) {
  const int driver = std::max(request.driver.value_or(INT_MAX), cuda::first_driver_of(gpu));
  std::vector<cuda::Target> targets;
  for (const cuda::Arch arch : compilable_archs(request.cuda)) {
    for (const cuda::ImageKind kind : {cuda::ImageKind::cubin, cuda::ImageKind::ptx}) {
      const cuda::Target target{kind, arch, arch};
      if ((kind == cuda::ImageKind::ptx && !allow_jit) || has(request.unbuildable, arch)) continue;
      if (planned_need(target, request).driver <= driver) targets.push_back(target);
    }
  }
  const auto rank = [&](const cuda::Target& target) {
    // A family target such as 120f serves more GPUs than 120a, and so comes first. But a project that
    // rewrites 120 to 120a is written for that one.
    const bool wants_specific = has(request.unbuildable, cuda::Arch{target.arch.number});
    return std::tuple(target.arch.suffix != cuda::Suffix::none, -target.arch.number,
                      (target.arch.suffix == cuda::Suffix::a) != wants_specific, target.kind);
  };
  std::sort(targets.begin(), targets.end(),
            [&](const auto& one, const auto& other) { return rank(one) < rank(other); });
  return targets;
}

std::vector<cuda::Target> unused_targets(const Request& request) {
  const std::vector<cuda::Target> targets = cuda::targets_of(request.archs);
  std::vector<cuda::Target> unused = targets;
  for (const int gpu : request.gpus) {
    if (const auto chosen = cuda::choose_image(targets, gpu)) std::erase(unused, targets[*chosen]);
  }
  return unused;
}

}  // namespace

int compile_cost(const std::vector<cuda::Target>& targets) {
  std::set<cuda::Arch> sources;
  int cost = 0;
  for (const cuda::Target& target : targets) {
    if (sources.insert(target.source).second) cost += front_end_cost;
    if (target.kind == cuda::ImageKind::cubin) cost += assembler_cost;
  }
  return cost;
}

Suggestion suggest(const Request& request, bool allow_jit) {
  Suggestion suggestion;
  suggestion.unused = unused_targets(request);
  const GateJudge judge(request);
  std::vector<Want> wants;
  for (const int gpu : request.gpus) {
    std::map<std::size_t, std::vector<cuda::Target>> by_crossings;
    for (const cuda::Target& target : allowed_targets(request, gpu, allow_jit)) {
      if (cuda::runs_on(target, gpu))
        by_crossings[judge.count_unaccepted(target.source, gpu)].push_back(target);
    }
    if (by_crossings.empty()) {
      suggestion.unserved.push_back(gpu);
      continue;
    }
    if (by_crossings.begin()->first > 0) suggestion.degraded.push_back(gpu);
    wants.push_back({gpu, by_crossings.begin()->second});
  }
  const ListSearch search(std::move(wants));
  if (!search.best()) suggestion.unserved = request.gpus;
  suggestion.archs = cuda::list_of(search.best().value_or(std::vector<cuda::Target>{}));
  suggestion.native_archs = allow_jit ? suggest(request, false).archs : suggestion.archs;
  return suggestion;
}

}  // namespace cuship::audit
