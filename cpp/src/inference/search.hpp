// The mode, the top degrees, and then sampling, over any Space of hyperparameters.
//
// A Space has standard normal coordinates z, and is cheap to copy. It gives its energy(), with the
// cost() of it and where to stop() minimising; starts(), and for higher degrees a fresh_start() and
// a flat_start(); the sampler's pace(); its rows() of data and the coordinates() of its basis; its
// degrees(), those that are felt() at a point, and the variance that is unexplained() there; and
// itself with_degrees(), to which it can carry_over() a point.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "bayeschaos/sampler.hpp"
#include "inference/hyperprior.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

struct Learner {
  Minimiser minimiser;
  Seed seed;
  Execution execution;
  /// Told the share that is done, from any thread.
  std::function<void(double)> progress;
};

struct Mode {
  Vector point;
  double energy;
};

constexpr int highest_degree = 48;

inline int first_degree(Index inputs) { return inputs <= 4 ? 8 : inputs <= 30 ? 6 : 4; }

/// About as many terms as runs can be resolved. This is the variance of the next in rank.
double next_variance(const Spectrum& spectrum, Index runs);

/// The top degrees, raised for each input whose highest terms the runs can still feel.
std::vector<int> felt_degrees(const Spectrum& spectrum, double unexplained, Index runs);

/// The best point that the minimiser meets.
Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser);

/// Less sampling where an evaluation of this many multiply-adds is dear.
SamplerOptions sampler_budget(double cost);

/// At most `count` places below `size`, evenly spaced.
std::vector<Index> thin(Index size, Index count);

template <class Space>
struct Search {
  Search(const Space& where, const std::vector<Vector>& starts, const Learner& learner)
      : Search(where, starts, learner, where.stop()) {}

  Search(Space where, const std::vector<Vector>& starts, const Learner& learner, StopRule stop)
      : space(std::move(where)), modes(starts.size()) {
    const int count = static_cast<int>(starts.size());
    parallel_for(count, learner.execution, [&](Index k) {
      modes[k] = find_mode(space.energy(learner.execution.shared_among(count)), starts[k], stop,
                           learner.minimiser);
    });
    std::stable_sort(modes.begin(), modes.end(),
                     [](const Mode& a, const Mode& b) { return a.energy < b.energy; });
  }

  /// Raises degrees for as long as the evidence gains by it.
  void climb(const Learner& learner) {
    for (;;) {
      const Space raised = space.with_degrees(space.felt(modes[0].point));
      if (raised.degrees() == space.degrees()) return;
      // Terms that the old mode switched off would stay off, so one search starts afresh.
      const Vector carried = raised.carry_over(space, modes[0].point);
      Search trial(raised, {carried, raised.fresh_start(carried)}, learner);
      const double gain = modes[0].energy - trial.modes[0].energy;
      if (gain > -1) *this = std::move(trial);
      if (!(gain > 1)) return;
    }
  }

  /// A large remainder in a few inputs may be an oscillation that gains nothing from a higher
  /// degree until the degree is high enough.
  void leap(const Learner& learner) {
    const Index inputs = space.coordinates();
    for (int degree = 14; inputs <= 4 && degree <= highest_degree; degree += 17) {
      if (space.unexplained(modes[0].point) < 1e-4 || space.rows() < degree * inputs) return;
      const Space high = space.with_degrees(std::vector<int>(space.degrees().size(), degree));
      Search trial(high, {high.flat_start(high.carry_over(space, modes[0].point))}, learner);
      if (!(trial.modes[0].energy < modes[0].energy - 3)) continue;
      *this = std::move(trial);
      climb(learner);
    }
  }

  Space space;
  std::vector<Mode> modes;  ///< Best first.
};

constexpr double mode_share = 0.15;  // of the progress bar

/// The mode in the first space, or with other degrees if those are free.
template <class Space>
Search<Space> settle(const Space& first, bool free_degrees, const Learner& learner) {
  Search<Space> search(first, first.starts(), learner);
  if (!std::isfinite(search.modes[0].energy))
    throw NumericalError("the evidence cannot be computed for these runs");
  learner.progress(mode_share / 2);
  if (free_degrees) {
    search.climb(learner);
    search.leap(learner);
  }
  return search;
}

template <class Space>
Samples sample_from(const Search<Space>& search, SamplerOptions options, const Learner& learner) {
  constexpr int chain_count = 2;
  std::vector<Chain> chains;
  for (int chain = 0; chain < chain_count; ++chain) {
    // A rival mode gets a chain of its own, so that the diagnostics can see a disagreement.
    const Mode& rival = search.modes[chain % search.modes.size()];
    const Mode& start = rival.energy < search.modes[0].energy + 3 ? rival : search.modes[0];
    chains.push_back(
        {search.space.energy(learner.execution.shared_among(chain_count)), start.point});
  }
  options.monitored = Hyperprior::shared_size;
  options.pace = search.space.pace(search.modes[0].point, learner.execution);
  return sample(chains, options, learner.seed, learner.execution,
                [&](double done) { learner.progress(mode_share + (1 - mode_share) * done); });
}

}  // namespace bayeschaos
