// Limits on outputs, the chance of breaking them, and the chance that the simulator crashes.
#pragma once

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// It is kept while the output lies within the range, its ends included.
struct Limit {
  Index output;
  Range range;
  /// For an optimum that averages over inputs: the chance, over those, with which it may be broken.
  double probability = 0;
};

struct Failure {
  Estimate probability;  ///< Its value is the posterior median.
  Estimate beta;         ///< The reliability index: the normal score of 1 - probability.
  /// (regions, inputs) The most likely point of each separate region of failure, likeliest first.
  Points design_points;
  /// (inputs) Shares that sum to 1, with that of any scatter: how unusual each input's normal score
  /// is in failures, by the square of its mean or the change of its mean square, whichever is more.
  /// For a plane these are its squared direction cosines.
  Estimate importance;
};

/// Of breaking any of the limits, or `all` of them at once, down to about 1e-12.
Failure failure(const Posterior& posterior, const std::vector<Limit>& limits, bool all = false,
                const Execution& execution = {});

/// (points) The chance that a run there fails, as the runs that failed and finished show it.
Vector crash_chance(const Posterior& posterior, const PointsRef& x);
/// The same over the inputs' law.
Estimate crash_probability(const Posterior& posterior);

}  // namespace bayeschaos
