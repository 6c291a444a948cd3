// Where the output is least, over the region where the inputs have probability.
#pragma once

#include <optional>
#include <vector>

#include "bayeschaos/limits.hpp"

namespace bayeschaos {

/// What is to be made least.
struct Target {
  bool negated = false;  ///< To find a maximum.
  /// The output is averaged over the laws of these inputs, and the rest are design variables.
  std::vector<Index> averaged = {};
  /// On other outputs, which the optimum must keep. If inputs are averaged over, each needs a
  /// probability.
  std::vector<Limit> limits = {};
  /// Under limits, false for the last few runs: none is left to follow up what exploring finds.
  bool explore = true;
};

struct Optimum {
  /// The best run if the simulator is exact and nothing is averaged, and otherwise the best point
  /// of the posterior mean. Averaged inputs are NaN.
  Vector x;
  double value;       ///< There.
  Estimate location;  ///< (inputs) Of the true optimum.
  Estimate extreme;   ///< Its value.
  /// If false, nothing is known to keep the limits, and x is nearest to doing so.
  bool feasible = true;
  /// Whether x is the fit's prediction, and not a run.
  bool predicted = false;
  /// (limits) If those have probabilities, the chance of breaking each at x.
  std::optional<Estimate> probabilities = std::nullopt;
};

Optimum optimum(const Posterior& posterior, const Target& target = {}, Index output = 0,
                const Execution& execution = {});

/// The points that no other beats in every output, by rising first output.
struct Front {
  Points x;
  Matrix values;
};

/// Of these points, with every output minimised. Rows with a NaN are left out.
Front pareto_front(const PointsRef& x, const Matrix& values);
/// The fronts of `count` function draws, in the outputs that no limit names.
std::vector<Front> pareto_draws(const Posterior& posterior, Index count, Seed seed = 0,
                                const Execution& execution = {},
                                const std::vector<Limit>& limits = {});

/// The logarithm of the mean of max(best - y, 0), for a normal y. It is accurate far into the tail.
double log_expected_improvement(double mean, double std, double best);

}  // namespace bayeschaos
