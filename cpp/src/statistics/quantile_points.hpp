// Quantiles of an output's values at a set of points.
//
// A draw of the function seldom moves a value by more than a few of its error bars. So only the
// points whose mean is that near a quantile need be drawn; the others stay on their side of it.
#pragma once

#include "bayeschaos/posterior.hpp"
#include "statistics/sampled_statistic.hpp"

namespace bayeschaos {

class QuantilePoints {
 public:
  QuantilePoints(const Posterior& posterior, Vector probabilities, const Execution& execution);

  Vector quantiles(const Vector& values) const;
  /// The part of a set that its draws are needed at, given the posterior mean there.
  PointSet narrowed(const PointSet& set, const Matrix& means) const;

 private:
  std::vector<Index> ranks_among(Index count) const;

  Vector probabilities_;
  std::vector<Range> windows_;  // About each quantile; none if every point is needed.
};

}  // namespace bayeschaos
