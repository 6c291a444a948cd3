// Where the output is least, over the region where the inputs have probability.
#pragma once

#include <vector>

#include "bayeschaos/limits.hpp"

namespace bayeschaos {

/// What is to be made least.
struct Target {
  bool negated = false;  ///< To find a maximum.
  /// The output is averaged over the laws of these inputs, and the rest are design variables.
  std::vector<Index> averaged = {};
  /// On other outputs, which the optimum must keep. With these, no input is averaged over.
  std::vector<Limit> limits = {};
};

struct Optimum {
  /// The best run if the simulator is exact and nothing is averaged, and otherwise the best point
  /// of the posterior mean. Averaged inputs are NaN.
  Vector x;
  double value;       ///< There.
  Estimate location;  ///< (inputs) Of the true optimum.
  Estimate extreme;   ///< Its value.
  /// If false, no run keeps the limits, and x is the one that is nearest to doing so.
  bool feasible = true;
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
/// The fronts of `count` function draws.
std::vector<Front> pareto_draws(const Posterior& posterior, Index count, Seed seed = 0,
                                const Execution& execution = {});

/// The logarithm of the mean of max(best - y, 0), for a normal y. It is accurate far into the tail.
double log_expected_improvement(double mean, double std, double best);

}  // namespace bayeschaos
