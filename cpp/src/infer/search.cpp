#include "infer/search.hpp"

#include <algorithm>
#include <set>

#include "infer/bends.hpp"
#include "infer/directions.hpp"
#include "infer/few_terms.hpp"
#include "infer/growth.hpp"
#include "infer/offers.hpp"
#include "infer/regimes.hpp"
#include "infer/warps.hpp"
#include "kernels/terms.hpp"
#include "noise/gradient_error.hpp"

namespace bayeschaos {
namespace {

// In log evidence. One set of terms is taken as certain, and the others' hyperparameters are not.
constexpr double few_terms_odds = 5;
// A structure that is this far behind the best may still draw level with it, once it is finished.
constexpr double rival_reach = 5;

const Problem& problem_of(const Structure& structure) {
  return structure.groups[0].training->subject.problem;
}

// With the gradients of the other sign, where the evidence prefers that.
Candidate with_flips(Candidate best, const Learner& learner) {
  const Structure start = best.structure;
  if (!std::isfinite(best.energy()))
    throw NumericalError("the evidence cannot be computed for these runs");
  for (std::size_t q = 0; q < start.groups.size(); ++q) {
    if (!gradients_seem_flipped(*start.groups[q].data)) continue;
    Structure flipped = best.structure;
    flipped.groups[q].flipped = true;
    flipped.groups[q] = flipped.groups[q].on(flipped.groups[q].training, std::nullopt);
    keep_better(best, {flipped, starts_of(flipped), learner});
  }
  return best;
}

// With these terms in place of the first group's kernels.
Candidate with_few_terms(Structure structure, const FewTerms& few, const Learner& learner) {
  GroupStructure& group = structure.groups[0];
  group.remove("chaos");
  if (few.exact) group.remove("white");
  group.set({"terms",
             Role::shared,
             terms_prior({group.data->rows.inputs, few.terms}),
             {},
             few.charge + few_terms_odds});
  return {structure, starts_of(structure), learner};
}

// Its statistics then come from its coefficients, to more digits than any other form would give. In
// an unbounded input, meeting the runs says nothing of the tails.
bool is_settled(const Candidate& candidate) {
  return !any_unbounded(problem_of(candidate.structure).inputs) && candidate.exact();
}

bool may_change_coordinates(const Structure& structure) {
  const auto direct = [](const GroupStructure& group) { return group.data->rows.others.empty(); };
  return problem_of(structure).options.transform && problem_of(structure).prior_is_free() &&
         std::all_of(structure.groups.begin(), structure.groups.end(), direct);
}

// Bends and directions. Returns whether any is kept.
bool try_maps(Candidate& best, const Learner& learner) {
  if (!may_change_coordinates(best.structure)) return false;
  const double before = best.energy();
  for (std::size_t q = 0; q < best.structure.groups.size(); ++q) {
    if (hides_something(best.structure.groups[q])) continue;
    try_bends(best, q, learner);
    try_directions(best, q, learner);
  }
  return best.energy() < before;
}

// Each category's runs may be met exactly, and still leave gaps that a like category could fill.
// Fewer than three runs cannot show which is alike, and then the exact fit is the simpler.
bool categories_may_share(const Problem& problem) {
  for (Index i = 0; i < problem.inputs.size(); ++i) {
    const Law& law = problem.inputs.law(i);
    for (const double value : law.is_categorical() ? law.definition().points : Vector()) {
      const Index runs = (problem.x.col(i).array() == value).count();
      if (runs == 1 || runs == 2) return false;
    }
  }
  return has_categories(problem.inputs);
}

// For searches that set out from `other`.
Learner behind(const Candidate& best, const Candidate& other, Learner learner) {
  learner.behind = std::clamp(other.energy() - best.energy(), 0.0, 200.0);
  return learner;
}

// From a structure's first modes, with the warp, the degrees, the maps and the offers that gain.
Candidate refined(Candidate plain, const Learner& learner) {
  const Structure first = plain.structure;
  const Problem& problem = problem_of(first);
  if (problem.options.ridge && problem.options.ridge->learned > 0)
    plain = along_learned_ridge(plain, learner);
  std::optional<Candidate> warped =
      is_settled(plain) || problem.options.ridge ? std::nullopt : best_warp(first, learner);
  if (warped && !(warped->energy() < plain.energy() + rival_reach / 2)) warped.reset();
  const Learner for_plain = behind(warped ? *warped : plain, plain, learner);
  plain.climb(for_plain);
  try_high_degrees(plain, for_plain);
  if (for_plain.behind > 1 && warped && plain.energy() < warped->energy() + rival_reach)
    plain = {plain.structure, {plain.point()}, learner};
  std::vector<Candidate> finalists{plain};
  if (warped && !is_settled(plain)) {
    warped->climb(learner);
    if (auto kneed = with_knee(*warped, learner)) finalists.push_back(std::move(*kneed));
    finalists.push_back(std::move(*warped));
  }
  if (Candidate mapped = *std::min_element(finalists.begin(), finalists.end(), by_energy);
      try_maps(mapped, learner)) {
    // The warp was chosen without the ridge, and may only have stood in for it.
    const GroupStructure& group = mapped.structure.groups[0];
    if (group.family && group.find("ridge") != nullptr && try_maps(plain, learner))
      finalists.push_back(std::move(plain));
    finalists.push_back(std::move(mapped));
  }
  std::sort(finalists.begin(), finalists.end(), by_energy);
  const double reach = finalists[0].energy() + rival_reach;
  for (std::size_t k = 0; k < finalists.size() && finalists[k].energy() <= reach; ++k) {
    if (problem.prior_is_free() && (!finalists[k].exact() || categories_may_share(problem)))
      add_offers(finalists[k], learner);
    if (k > 0) weigh(finalists[0], std::move(finalists[k]));
  }
  return finalists[0];
}

// The root mean square of a group's misses of runs left out, in units of its spread.
double typical_miss(const Candidate& candidate, std::size_t q) {
  Evidence evidence(candidate.structure, {1});
  Vector unused;
  if (!std::isfinite(evidence.energy(candidate.point(), unused))) return 0;
  const Vector sizes = evidence.misses(q).sizes;
  return sizes.size() > 0 ? sizes.norm() / std::sqrt(sizes.size()) : 0;
}

// Without its warp, a skewed output always looks like two regimes. With it, the runs at the ends of
// a jump may look like a regime of their own.
std::optional<Candidate> divided(const Candidate& plain, std::size_t q, const Candidate& best,
                                 const Learner& learner) {
  const OutputScale& own = plain.structure.groups[q].training->scale;
  const std::optional<OutputScale> warped = best.structure.decode(best.point())[q].scale;
  std::vector<Structure> trials = with_boundary(plain.structure, q, warped.value_or(own), learner);
  if (warped && (!trials.empty() || warped->warps[0].kind == Warp::Kind::tanh)) {
    for (Structure& more : with_boundary(plain.structure, q, own, learner))
      trials.push_back(std::move(more));
  }
  std::optional<Candidate> found;
  std::set<double> tried;  // The same sides have the same charge.
  for (const Structure& structure : trials) {
    if (!tried.insert(structure.charge()).second) continue;
    Candidate trial(structure, {structure.start(Start::smooth)}, behind(best, plain, learner));
    if (trial.energy() < (found ? *found : plain).energy()) found = std::move(trial);
  }
  return found;
}

// Growth with heavy-tailed inputs, and up to three boundaries in each group. Each starts from the
// first candidate, since a warp or a ridge may have stood in for it.
void try_rough_parts(Candidate& best, Candidate plain, const Learner& learner) {
  if (!may_change_coordinates(plain.structure) || is_settled(best)) return;
  if (const auto grown = with_growth(plain, learner)) {
    if (Candidate trial = refined(*grown, learner);
        by_energy(trial, best) && (trial.exact() || grows(trial))) {
      best = std::move(trial);
      plain = *grown;
    }
  }
  for (std::size_t q = 0; q < plain.structure.groups.size(); ++q) {
    for (int count = 0;
         count < 3 && !hides_something(plain.structure.groups[q]) && typical_miss(best, q) > 2e-3;
         ++count) {
      std::optional<Candidate> trial = divided(plain, q, best, learner);
      if (!trial) break;
      const double before = best.energy();
      if (trial->energy() < before + rival_reach) weigh(best, refined(*trial, learner));
      // A boundary that gains much may still lose for want of the next one.
      if (!(best.energy() < before || trial->energy() < plain.energy() - 2 * rival_reach)) break;
      plain = std::move(*trial);
    }
  }
}

}  // namespace
Candidate search(const Structure& start, const Learner& learner) {
  const Problem& problem = problem_of(start);
  const std::optional<FewTerms> few =
      problem.prior_is_free() ? few_terms(start.groups[0], learner.execution) : std::nullopt;
  if (few && few->exact && start.groups.size() == 1 && start.groups[0].data->rows.others.empty()) {
    Structure exact = start;
    exact.groups[0].flipped = gradients_seem_flipped(*exact.groups[0].data);
    Candidate best = with_few_terms(start, *few, learner);
    exact.groups[0] = exact.groups[0].on(exact.groups[0].training, std::nullopt);
    if (exact.groups[0].flipped) keep_better(best, with_few_terms(exact, *few, learner));
    if (std::isfinite(best.energy())) return best;
  }
  const Candidate given(start, starts_of(start), learner);
  const Candidate first = with_flips(given, learner);
  Candidate best = refined(first, learner);
  if (few) weigh(best, with_few_terms(first.structure, *few, learner));
  try_rough_parts(best, first, learner);
  // A jump against the slopes may have passed for a wrong sign.
  if (first.energy() != given.energy()) try_rough_parts(best, given, learner);
  return best;
}

}  // namespace bayeschaos
