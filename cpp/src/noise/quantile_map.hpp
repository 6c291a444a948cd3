// A rising map that takes the quantiles of one weighted sample to those of another.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

class QuantileMap {
 public:
  /// The identity.
  QuantileMap() = default;
  /// `from` is (runs, any), and each of its rows shares the weight of one entry of `to`.
  QuantileMap(const Matrix& from, const Vector& to, const Vector& weights, Range bounds);

  /// Straight between its knots, and beyond them a shift, or a geometric approach to a bound.
  double operator()(double value) const;

 private:
  double beyond(double value, Index end, Index inner, double bound) const;

  Range bounds_;
  Vector from_;
  Vector to_;
};

}  // namespace bayeschaos
