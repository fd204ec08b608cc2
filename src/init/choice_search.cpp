#include "init/choice_search.hpp"

#include "init/build_files.hpp"
#include "init/remedies.hpp"

namespace cuship::init {
namespace {

constexpr std::size_t most_trials = 12;

struct Attempt {
  ProjectTraits traits;
  Trial trial;

  /// An error with CUDA turned on says more than a project that configures without CUDA.
  int rank() const {
    if (trial.result == Trial::Result::configure_fails) return traits.choices.cuda_switch.empty() ? 0 : 2;
    return trial.result == Trial::Result::no_cuda ? 1 : 1 + static_cast<int>(trial.result);
  }
};

bool ends_alike(const Trial& one, const Trial& other) {
  return one.problem.message == other.problem.message && one.options.size() == other.options.size();
}

/// Goes on from each remedy that changes the outcome, and drops those that do not.
class Search {
 public:
  explicit Search(const std::function<Trial(const ProjectTraits&)>& try_out) : try_out_(try_out) {}

  void visit(const ProjectTraits& traits, const Trial* before) {
    const bool is_done = best_ && best_->trial.result == Trial::Result::pin_holds;
    if (is_done || tried_.size() == most_trials || has(tried_, traits.choices)) return;
    tried_.push_back(traits.choices);
    const Attempt attempt{traits, try_out_(traits)};
    const bool is_news = before == nullptr || !ends_alike(*before, attempt.trial);
    // Of two errors, the later one is reported, since the earlier one has been overcome.
    const bool got_further = before != nullptr && is_news && traits.choices.list == ListChoice{};
    if (!best_ || attempt.rank() > best_->rank() || (attempt.rank() == best_->rank() && got_further))
      best_ = attempt;
    if (!is_news) return;
    for (const Choices& remedy : remedies(traits, attempt.trial)) {
      ProjectTraits next = traits;
      next.choices = remedy;
      visit(next, &attempt.trial);
    }
  }

  const Attempt& best() const { return best_.value(); }

 private:
  const std::function<Trial(const ProjectTraits&)>& try_out_;
  std::vector<Choices> tried_;
  std::optional<Attempt> best_;
};

/// Replaces what was read about linking and installing.
void learn_from_targets(const std::vector<CmakeTarget>& targets, ProjectTraits& traits) {
  traits.linked.clear();
  traits.links_cuda = false;
  for (const CmakeTarget& target : targets) {
    for (const std::string& word : target.links) note_link_argument(word, traits);
  }
  if (traits.system != "cmake") return;
  traits.built = std::ranges::any_of(targets, &CmakeTarget::is_installed) ? "" : "*";
  for (const CmakeTarget& target : targets) {
    if (traits.built.empty() || !target.is_library || lower(target.name) != lower(traits.name)) continue;
    const std::string stem = target.file.substr(0, target.file.rfind('.'));
    traits.built = "*" + stem.substr(stem.starts_with("lib") ? 3 : 0) + ".*";
  }
}

}  // namespace

BestChoices find_best_choices(const ProjectTraits& guess,
                              const std::function<Trial(const ProjectTraits&)>& try_out) {
  ProjectTraits start = guess;
  start.choices.list = {};  // Most projects need no help with the list.
  Search search(try_out);
  search.visit(start, nullptr);
  start.choices.cuda_switch.clear();  // It may belong to a part of the project that is not built.
  search.visit(start, nullptr);
  const Attempt& best = search.best();
  BestChoices found{best.traits};
  if (best.trial.result != Trial::Result::pin_holds) found.problem = best.trial.problem;
  if (best.trial.result < Trial::Result::other_list) {
    found.traits.choices.list = guess.choices.list;
  } else {
    learn_from_targets(best.trial.targets, found.traits);
  }
  return found;
}

}  // namespace cuship::init
