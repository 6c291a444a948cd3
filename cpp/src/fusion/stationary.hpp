// A stationary covariance in one input, as a covariance of that input's coefficients.
#pragma once

#include "bayeschaos/beliefs.hpp"

namespace bayeschaos {

class Stationary {
 public:
  /// Below this a coefficient's variance is rounding, which derivatives would magnify.
  static constexpr double least_variance = 1e-15;

  Stationary(const Law& law, int degree, Smoothness::Kind kind);

  /// (degree + 1, degree + 1) The projection of the correlation onto the polynomials. A period of 0
  /// is none.
  Matrix project(double length, double period) const;
  /// The gradient of sum(adjoint * projection), in the logarithms of the length and of the period.
  Eigen::Vector2d gradient(double length, double period, const Matrix& adjoint) const;

 private:
  struct Distance {
    double value;
    double by_log_period;
  };
  Distance distance(Index a, Index b, double length, double period) const;

  Smoothness::Kind kind_;
  Vector x_;
  Vector t_;
  Matrix weighted_;  // (nodes, degree + 1)
};

}  // namespace bayeschaos
