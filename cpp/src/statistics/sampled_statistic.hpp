// The posterior of a statistic that has to be estimated from the function's values at many points.
//
// There are several independent sets of points, each with draws of its own, so the sampling error
// is part of the spread. Most of that error is common to every draw, and the posterior mean shows
// it: each draw is corrected by how far the mean's statistic on its set is from that on all sets.
#pragma once

#include <functional>

#include "posterior/model.hpp"
#include "support/random.hpp"

namespace bayeschaos {

struct PointSet {
  Points x;
  /// From one output's values at them.
  std::function<Vector(const Vector& values, Index output)> statistic;
  /// (points, scatter_size) Independent scores, if the values are to have a random simulator's
  /// scatter. That needs a remainder.
  Matrix scatter = {};
};

struct SampledStatistic {
  /// How many numbers the statistic has for one output.
  Index size;
  std::function<PointSet(Random&)> point_set;
  /// The remainder at that many points, with unit variance. If empty, it is left out.
  std::function<Vector(Index points, Random&)> remainder;
  /// Whether the statistic can take all sets at once. If not, its mean over the sets serves.
  bool poolable;

  /// If not empty, larger sets for the statistic of the posterior mean. A draw's departure from
  /// that needs far fewer points.
  std::function<PointSet(Random&)> fine_set = {};
  /// Whether to leave out the groups whose basis is orthonormal.
  bool inexact_only = false;
  /// Whether a periodic output is taken about its circular mean, and not as it is reported.
  bool about_mean = true;
  /// Whether it is a share of the points. Its sampling error then vanishes with it.
  bool is_share = false;
  /// If not empty, fewer points that give a draw's statistic, from a set and the posterior mean
  /// there.
  std::function<PointSet(const PointSet&, const Matrix&)> narrowed = {};
};

struct StatisticDraws {
  Matrix draws;      ///< (draws, size * outputs) Entry k of output q is at k * outputs + q.
  Matrix remainder;  ///< (draws, outputs) Its variance.
  Eigen::RowVectorXd anchor;  ///< (size * outputs) The statistic of the posterior mean.
  Index points;               ///< In all the sets together.
};

StatisticDraws sample_statistic(const Model& model, const SampledStatistic& wanted,
                                const Execution& execution);

/// Draws of a statistic that is a value of each output in turn, within its bounds. Those of a
/// periodic one are moved by whole periods, until their mean is.
Matrix within_bounds(const Model& model, Matrix draws);

/// A stretch of one long shuffled list of normal values, which costs far less than drawing them.
Vector white_noise(Index points, Random& random);

/// How many points a set can afford.
Index affordable_points(const Model& model);

}  // namespace bayeschaos
