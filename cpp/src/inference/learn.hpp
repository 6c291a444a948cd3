// From runs to draws of the hyperparameters: the mode, the top degrees, then sampling.
#pragma once

#include <functional>
#include <vector>

#include "bayeschaos/sampler.hpp"
#include "inference/evidence.hpp"

namespace bayeschaos {

struct Learner {
  Minimiser minimiser;
  Seed seed;
  Execution execution;
  /// Told the share that is done, from any thread.
  std::function<void(double)> progress;
};

struct Learned {
  std::vector<Hyperparameters> draws;
  Convergence convergence;
};

/// `count` draws under the default prior.
Learned learn_hyperparameters(Problem problem, Unknowns unknowns, Index count,
                              const Learner& learner);

struct Mode {
  Vector point;
  double energy;
};

/// The best point that the minimiser meets.
Mode find_mode(const Objective& energy, const Vector& start, StopRule stop,
               const Minimiser& minimiser);

/// Less sampling where an evaluation of this many multiply-adds is dear.
SamplerOptions sampler_budget(double cost);

/// At most `count` places below `size`, evenly spaced.
std::vector<Index> thin(Index size, Index count);

}  // namespace bayeschaos
