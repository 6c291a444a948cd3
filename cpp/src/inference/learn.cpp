#include "inference/learn.hpp"

#include <algorithm>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/levels.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

// Past about a thousand runs the hyperparameters are pinned down, and more only cost time.
void keep_enough_runs(Problem& problem, Seed seed) {
  const Index terms = problem.basis ? problem.basis->size() : 0;
  const Index enough = terms > 2000 ? 1000 : std::max<Index>(1000, terms * 3 / 2);
  if (problem.sites.size() <= enough) return;
  std::vector<Index> chosen = Random(seed, Stream::subset).permutation(problem.sites.size());
  chosen.resize(enough);
  problem.sites = problem.sites.subset(chosen);
}

std::vector<int> first_degrees(const Problem& problem) {
  if (problem.basis) return problem.basis->terms().top_degrees();
  const Index inputs = problem.inputs.size();
  return Levels(problem.inputs, problem.sites.x)
      .allowed(std::vector<int>(inputs, first_degree(inputs)));
}

// See search.hpp.
struct PlainSpace {
  const Problem* problem;
  Hyperprior hyperprior;

  static StopRule stop() { return {100, 0.02}; }
  Index rows() const { return problem->sites.size(); }
  Index coordinates() const { return problem->inputs.size(); }
  double cost() const { return problem->cost(hyperprior.layout()); }
  Objective energy(const Execution& execution) const {
    return problem->energy(hyperprior, execution);
  }
  std::vector<Vector> starts() const { return hyperprior.starts(); }
  Vector flat_start(const Vector& /*best*/) const { return hyperprior.flat_start(); }
  Vector pace(const Vector& /*mode*/, const Execution& /*execution*/) const {
    return hyperprior.pace();
  }
  std::vector<int> degrees() const { return hyperprior.layout().top_degrees(); }
  std::vector<int> felt(const Vector& z) const {
    const Hyperparameters hyper = hyperprior.decode(z);
    return felt_degrees(hyper.spectrum, hyper.remainder + hyper.noise, rows());
  }
  double unexplained(const Vector& z) const {
    const Hyperparameters hyper = hyperprior.decode(z);
    return hyper.remainder + hyper.noise;
  }
  PlainSpace with_degrees(const std::vector<int>& tops) const {
    return {problem,
            hyperprior.with_degrees(Levels(problem->inputs, problem->sites.x).allowed(tops))};
  }
  Vector carry_over(const PlainSpace& other, const Vector& z) const {
    return hyperprior.carry_over(other.hyperprior, z);
  }
  Vector fresh_start(const Vector& /*carried*/) const { return starts()[0]; }
};

}  // namespace

Learned learn_hyperparameters(Problem problem, Unknowns unknowns, Index count,
                              const Learner& learner) {
  make_canonical(problem.sites);
  keep_enough_runs(problem, learner.seed);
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
  const auto [space, samples] =
      explore(PlainSpace{&problem, {FactorLayout(degrees), unknowns}}, !problem.basis, learner);
  Learned learned{{}, samples.convergence};
  Random random(learner.seed, Stream::unseen);
  const std::vector<Index> kept = thin(samples.points.cols(), count);
  for (const Index draw : kept) {
    Spectrum& spectrum =
        learned.draws.emplace_back(space.hyperprior.decode(samples.points.col(draw))).spectrum;
    levels.add_unseen(spectrum, !problem.basis, learned.draws.size() - 1, kept.size(), random);
  }
  return learned;
}

}  // namespace bayeschaos
