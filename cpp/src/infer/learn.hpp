// From what is known of some outputs to draws of their parts.
#pragma once

#include <vector>

#include "bayeschaos/sampler.hpp"
#include "infer/search.hpp"

namespace bayeschaos {

/// All that is learned about a group of outputs. With the problem, it determines the posterior.
struct GroupState {
  std::vector<Index> outputs;
  /// If the warp is sampled, a central one, on which results are put together.
  OutputScale scale;
  /// The problem's rows that are taken to have diverged.
  std::vector<Index> doubted;
  std::vector<Parts> draws;
  Convergence convergence;
};

/// One state for each subject. Several are the outputs of a coregional fit. Throws
/// std::invalid_argument if there is too little to learn from.
std::vector<GroupState> learn(const std::vector<const Subject*>& subjects, const Learner& learner);

}  // namespace bayeschaos
