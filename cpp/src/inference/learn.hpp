// From runs to draws of the default prior's hyperparameters.
#pragma once

#include <vector>

#include "inference/evidence.hpp"
#include "inference/search.hpp"

namespace bayeschaos {

struct Learned {
  std::vector<Hyperparameters> draws;
  Convergence convergence;
  /// Minus the log evidence at the mode, if that is of all the runs.
  std::optional<double> energy = std::nullopt;
};

/// Up to `count` draws under the default prior. `may_turn` allows a ridge part. Given an energy
/// `to_beat`, there are no draws unless it is beaten.
Learned learn_hyperparameters(Problem problem, Unknowns unknowns, Index count, bool may_turn,
                              const Learner& learner, std::optional<double> to_beat = std::nullopt);

}  // namespace bayeschaos
