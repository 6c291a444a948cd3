// From what is known of some outputs to draws of their parts.
#pragma once

#include <optional>
#include <vector>

#include "bayeschaos/sampler.hpp"
#include "infer/search.hpp"

namespace bayeschaos {

/// A weighted few members of a mixture, which stand for all of them in the error bar of a point.
struct Shortlist {
  std::vector<Index> members;
  /// (members) Their parts in the mean variance, the mean squared gap from the predictor, and the
  /// mean standard deviation.
  Vector variance_shares;
  Vector gap_shares;
  Vector std_shares;
  /// They were matched where the first output that varies has these values and variances.
  Range values = {};
  Range log_variances = {};
};

/// All that is learned about a group of outputs. With the problem, it determines the posterior.
struct GroupState {
  std::vector<Index> outputs;
  /// If the warp is sampled, a central one, on which results are put together.
  OutputScale scale;
  /// The problem's rows that are taken to have diverged.
  std::vector<Index> doubted;
  std::vector<Parts> draws;
  Convergence convergence;
  std::optional<Shortlist> shortlist = std::nullopt;
};

/// One state for each subject. Several are the outputs of a coregional fit. Throws
/// std::invalid_argument if there is too little to learn from.
std::vector<GroupState> learn(const std::vector<const Subject*>& subjects, const Learner& learner);

}  // namespace bayeschaos
