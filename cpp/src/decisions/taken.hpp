// Points that a new run should keep away from.
#pragma once

#include <utility>

#include "bayeschaos/inputs.hpp"

namespace bayeschaos {

class Taken {
 public:
  explicit Taken(Inputs inputs) : inputs_(std::move(inputs)), t_(0, inputs_.size()) {}

  /// `radius` is a root mean square over the inputs' standard variables. Rows that are not values
  /// of the inputs are passed over, as those of failed runs may be.
  void add(const PointsRef& x, double radius);
  /// (points) The logarithm of the share of a run's worth that is left; minus infinity for a
  /// repeat.
  Vector log_novelty(const PointsRef& x) const;

  /// A table of runs is often rounded. A candidate that is by far the nearest to a point that is
  /// taken, and close to it, is that point.
  void claim(const Points& candidates);
  /// (points) The squared distance to the nearest that is taken; infinite if none is.
  Vector nearest(const PointsRef& x) const;

 private:
  Inputs inputs_;
  Points t_;
  Vector radii_;
};

}  // namespace bayeschaos
