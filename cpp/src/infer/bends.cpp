#include "infer/bends.hpp"

namespace bayeschaos {
namespace {

constexpr double bend_odds = 1;  // in log evidence

}  // namespace

void try_bends(Candidate& best, std::size_t q, const Learner& learner) {
  Structure trial = best.structure;
  const Slot* slot = trial.groups[q].find("chaos");
  if (slot == nullptr) return;
  auto prior = std::make_shared<ChaosPrior>(*chaos_in(*slot));
  const Vector high = prior->spectrum.decode(best.at(q, "chaos")).variances_from(3);
  for (Index i = 0; i < high.size(); ++i) {
    if (is_unbounded(prior->inputs.law(i)) && high[i] > 1e-4) prior->map.bent.push_back(i);
  }
  if (prior->map.bent.empty()) return;
  prior->map.base.bends.setZero(high.size());
  trial.groups[q].set({"chaos", Role::shared, prior, slot->weight, bend_odds});
  const Vector carried = trial.carry_over(best.structure, best.point());
  Candidate bent(trial, {restarted(trial, carried, Start::smooth), carried}, learner);
  if (bent.energy() < best.energy() + 30) bent.climb(learner);
  if (!(bent.energy() < best.energy())) return;
  prior = std::make_shared<ChaosPrior>(*chaos_in(*bent.structure.groups[q].find("chaos")));
  // The bends are then held, so that all draws share their terms.
  auto held = std::make_shared<ChaosPrior>(*prior);
  held->map = {prior->map.decode(bent.at(q, "chaos").tail(prior->map.size()))};
  held->map.base.bends = (held->map.base.bends.array() < 0.1).select(0, held->map.base.bends);
  trial.groups[q].set(
      {"chaos", Role::shared, held, trial.groups[q].find("chaos")->weight, bend_odds});
  Candidate settled(trial, {trial.carry_over(bent.structure, bent.point())}, learner);
  settled.climb(learner);
  keep_better(best, std::move(settled));
}

}  // namespace bayeschaos
