#include "inference/learn.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/levels.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

constexpr int chain_count = 2;
constexpr StopRule mode_stop{100, 0.02};
constexpr double mode_share = 0.15;  // of the progress bar
constexpr int highest_degree = 48;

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
  const int degree = inputs <= 4 ? 8 : inputs <= 30 ? 6 : 4;
  return Levels(problem.inputs, problem.sites.x).allowed(std::vector<int>(inputs, degree));
}

struct Search {
  Hyperprior hyperprior;
  std::vector<Mode> modes;  // Best first.

  Hyperparameters best() const { return hyperprior.decode(modes[0].point); }
};

Search search_from(const Problem& problem, const Hyperprior& hyperprior,
                   const std::vector<Vector>& starts, const Learner& learner) {
  const int count = static_cast<int>(starts.size());
  std::vector<Mode> modes(count);
  parallel_for(count, learner.execution, [&](Index k) {
    modes[k] = find_mode(problem.energy(hyperprior, learner.execution.shared_among(count)),
                         starts[k], mode_stop, learner.minimiser);
  });
  std::stable_sort(modes.begin(), modes.end(),
                   [](const Mode& a, const Mode& b) { return a.energy < b.energy; });
  return {hyperprior, std::move(modes)};
}

// Beside other inputs, a degree near the number of runs would fit any one of them, even an outlier.
int next_degree(int degree, Index room) {
  return degree < room ? std::min(degree * 3 / 2 + 2, highest_degree) : degree;
}

// The top degrees, raised for each input whose highest terms the runs can still feel.
std::vector<int> felt_degrees(const Hyperparameters& hyper, Index runs) {
  const Spectrum& spectrum = hyper.spectrum;
  const Vector masses = spectrum.masses();
  const Vector shares = spectrum.main.cwiseProduct(masses) +
                        spectrum.interaction * interaction_mass_with_each(masses);
  // About as many terms as runs can be resolved, so the next in rank marks what is felt.
  Vector variances = spectrum.variances(spectrum.leading_terms(runs, 0));
  std::sort(variances.begin(), variances.end(), std::greater<>());
  const double felt =
      std::max({runs < variances.size() ? variances[runs] : 0,
                (hyper.remainder + hyper.noise) / static_cast<double>(runs), 1e-15});
  std::vector<int> tops = spectrum.layout.top_degrees();
  for (Index i = 0; i < masses.size(); ++i) {
    if (tops[i] < 2) continue;
    const double highest = spectrum.factor.segment(spectrum.layout.first(i + 1) - 2, 2).maxCoeff();
    if (highest / masses[i] * shares[i] > 0.1 * felt)
      tops[i] = next_degree(tops[i], masses.size() > 1 ? runs / 3 : runs);
  }
  return tops;
}

// Raises degrees for as long as the evidence gains by it.
Search climb(const Problem& problem, Search search, const Learner& learner) {
  for (;;) {
    const std::vector<int> tops = Levels(problem.inputs, problem.sites.x)
                                      .allowed(felt_degrees(search.best(), problem.sites.size()));
    if (tops == search.hyperprior.layout().top_degrees()) return search;
    const Hyperprior raised = search.hyperprior.with_degrees(tops);
    // Terms that the old mode switched off would stay off, so one search starts afresh.
    Search trial = search_from(
        problem, raised,
        {raised.carry_over(search.hyperprior, search.modes[0].point), raised.starts()[0]}, learner);
    const double gain = search.modes[0].energy - trial.modes[0].energy;
    if (gain > -1) search = std::move(trial);
    if (!(gain > 1)) return search;
  }
}

// A large remainder in a few inputs may be an oscillation that gains nothing from a higher degree
// until the degree is high enough.
Search follow_evidence(const Problem& problem, Search search, const Learner& learner) {
  search = climb(problem, std::move(search), learner);
  const Index inputs = problem.inputs.size();
  for (int degree = 14; inputs <= 4 && degree <= highest_degree; degree += 17) {
    const Hyperparameters best = search.best();
    if (best.remainder + best.noise < 1e-4 || problem.sites.size() < degree * inputs) break;
    const Hyperprior high = search.hyperprior.with_degrees(
        Levels(problem.inputs, problem.sites.x).allowed(std::vector<int>(inputs, degree)));
    Search trial = search_from(problem, high, {high.flat_start()}, learner);
    if (trial.modes[0].energy < search.modes[0].energy - 3)
      search = climb(problem, std::move(trial), learner);
  }
  return search;
}

}  // namespace

Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser) {
  require(static_cast<bool>(minimiser), "this build has no NLopt; set FitOptions::minimiser");
  Mode best{start, std::numeric_limits<double>::infinity()};
  minimiser(
      [&](const Vector& point, Vector& gradient) {
        const double value = energy(point, gradient);
        if (value < best.energy) best = {point, value};
        // A line search backs away from a high wall, but not from infinity.
        return std::isfinite(value) ? value : 1e10;
      },
      start, stop);
  return best;
}

SamplerOptions sampler_budget(double cost) {
  SamplerOptions options;
  // Small problems are cheap and their posteriors broad, so they get more.
  const double effort = std::clamp(std::pow(1e6 / cost, 0.5),
                                   cost < 5e7   ? 0.8
                                   : cost < 3e8 ? 0.5
                                                : 0.3,
                                   2.5);
  options.warmup = static_cast<int>(options.warmup * effort);
  options.length = static_cast<int>(options.length * effort);
  if (cost > 5e7) options.retries = 1;
  return options;
}

std::vector<Index> thin(Index size, Index count) {
  std::vector<Index> kept(std::min(count, size));
  const auto parts = static_cast<Index>(kept.size());
  for (Index k = 0; k < parts; ++k) kept[k] = (k + 1) * size / parts - 1;
  return kept;
}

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
  const Hyperprior first(FactorLayout(degrees), unknowns);
  Search search = search_from(problem, first, first.starts(), learner);
  if (!std::isfinite(search.modes[0].energy))
    throw NumericalError("the evidence cannot be computed for these runs");
  learner.progress(mode_share / 2);
  if (!problem.basis) search = follow_evidence(problem, std::move(search), learner);

  std::vector<Chain> chains;
  for (int chain = 0; chain < chain_count; ++chain) {
    // A rival mode gets a chain of its own, so that the diagnostics can see a disagreement.
    const Mode& rival = search.modes[chain % search.modes.size()];
    const Mode& start = rival.energy < search.modes[0].energy + 3 ? rival : search.modes[0];
    chains.push_back(
        {problem.energy(search.hyperprior, learner.execution.shared_among(chain_count)),
         start.point});
  }
  SamplerOptions options = sampler_budget(problem.cost(search.hyperprior.layout()));
  options.monitored = Hyperprior::shared_size;
  options.pace = search.hyperprior.pace();
  const Samples samples =
      sample(chains, options, learner.seed, learner.execution,
             [&](double done) { learner.progress(mode_share + (1 - mode_share) * done); });
  Learned learned{{}, samples.convergence};
  Random random(learner.seed, Stream::unseen);
  const std::vector<Index> kept = thin(samples.points.cols(), count);
  for (const Index draw : kept) {
    // Evenly through the normal law, so that a few draws cover it.
    const double doubt = normal_quantile((static_cast<double>(learned.draws.size()) + 0.5) /
                                         static_cast<double>(kept.size()));
    Spectrum& spectrum =
        learned.draws.emplace_back(search.hyperprior.decode(samples.points.col(draw))).spectrum;
    if (!problem.basis) levels.add_unseen_degrees(spectrum, doubt, random);
    if (levels.one_at_a_time()) Levels::add_unseen_interactions(spectrum, doubt);
  }
  return learned;
}

}  // namespace bayeschaos
