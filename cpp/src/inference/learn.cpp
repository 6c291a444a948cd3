#include "inference/learn.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/polish.hpp"
#include "inference/ridge_search.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

// Past about a thousand runs the hyperparameters are pinned down, and more only cost time.
Index enough_runs(const Problem& problem) {
  const Index terms = problem.basis ? problem.basis->size() : 0;
  return terms > 2000 ? 1000 : std::max<Index>(1000, terms * 3 / 2);
}

// How many of those the sampler sees.
Index sampled_runs(const Problem& problem) {
  const Index few = std::max<Index>(200, 3 * problem.inputs.size());
  const bool reducible = !problem.basis && !Levels(problem.inputs, problem.sites.x).one_at_a_time();
  return reducible && 4 * problem.sites.size() > 5 * few ? few : problem.sites.size();
}

Problem with_runs(Problem problem, Index count, Seed seed) {
  if (problem.sites.size() <= count) return problem;
  std::vector<Index> chosen = Random(seed, Stream::subset).permutation(problem.sites.size());
  chosen.resize(count);
  problem.sites = problem.sites.subset(chosen);
  return problem;
}

template <class Space>
Learned draws_from(const Search<Space>& search, const Problem& whole, Index count,
                   const Learner& learner) {
  SamplerOptions budget = sampler_budget(search.space.cost());
  // The mode of a ridge in many inputs overfits, and chains are slow to leave it.
  if (std::is_same_v<Space, RidgeSpace>) budget.retries = SamplerOptions().retries;
  const Samples samples = sample_from(search, budget, learner);
  Matrix points = samples.points(Eigen::indexing::all, thin(samples.points.cols(), count));
  const Space space = search.space.rows() < whole.sites.size()
                          ? polish(search, search.space.on(whole), !whole.basis, points, learner)
                          : search.space;
  Learned learned{{}, samples.convergence};
  for (const auto& point : points.colwise()) learned.draws.push_back(space.decode(point));
  return learned;
}

}  // namespace

Learned learn_hyperparameters(Problem problem, Unknowns unknowns, Index count, bool may_turn,
                              const Learner& learner, std::optional<double> to_beat) {
  make_canonical(problem.sites);
  const Index runs = problem.sites.size();
  problem = with_runs(problem, enough_runs(problem), learner.seed);
  const Levels levels(problem.inputs, problem.sites.x);
  const std::vector<int> degrees = first_degrees(problem);
  unknowns.interactions = !levels.one_at_a_time();
  if (levels.one_at_a_time() && levels.saturated(degrees)) unknowns.remainder = false;
  if (levels.any_few() && !problem.basis && problem.sites.y.cols() == 1) {
    // A grid can show many terms to be exactly zero. They would drag the scale down through the
    // rounding floor, and the unseen terms with it; a floor that is not scaled keeps them apart.
    problem.sites.known_variance =
        problem.sites.known_variance.cwiseMax(100 * rounding_floor(problem.sites.size()));
    unknowns.scale = true;
  }
  const Problem few = with_runs(problem, sampled_runs(problem), learner.seed);
  const Search<PlainSpace> plain =
      settle(PlainSpace{&few, {FactorLayout(degrees), unknowns}}, !problem.basis, learner);
  const std::optional<RidgeFound> ridge =
      may_turn && !problem.basis ? search_ridge(plain, learner) : std::nullopt;
  const double energy = ridge ? ridge->energy : plain.modes[0].energy;
  if (to_beat && !(energy < *to_beat)) return {};
  // Each member's directions are evaluated apart, so there are fewer of those.
  Learned learned = ridge ? draws_from(ridge->search, problem, std::min<Index>(count, 24), learner)
                          : draws_from(plain, problem, count, learner);
  if (few.sites.size() == runs) learned.energy = energy;
  Random random(learner.seed, Stream::unseen);
  for (std::size_t k = 0; k < learned.draws.size(); ++k)
    levels.add_unseen(learned.draws[k].spectrum, !problem.basis, k, learned.draws.size(), random);
  return learned;
}

}  // namespace bayeschaos
