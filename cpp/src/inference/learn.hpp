// From runs to draws of the default prior's hyperparameters.
#pragma once

#include <vector>

#include "inference/evidence.hpp"
#include "inference/search.hpp"

namespace bayeschaos {

struct Learned {
  std::vector<Hyperparameters> draws;
  Convergence convergence;
};

/// `count` draws under the default prior.
Learned learn_hyperparameters(Problem problem, Unknowns unknowns, Index count,
                              const Learner& learner);

}  // namespace bayeschaos
