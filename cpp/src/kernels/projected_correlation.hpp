// A stationary covariance in one input, as a covariance of that input's coefficients.
#pragma once

#include "bayeschaos/beliefs.hpp"

namespace bayeschaos {

class ProjectedCorrelation {
 public:
  ProjectedCorrelation(const Law& law, int degree, Smoothness::Kind kind);

  /// (degree + 1, degree + 1) The projection of the correlation onto the polynomials. A period of 0
  /// is none.
  Matrix project(double length, double period);
  /// The gradient of sum(adjoint * the last projection), in the logarithms of the length and of the
  /// period.
  Eigen::Vector2d gradient(const Matrix& adjoint) const;

 private:
  Smoothness::Kind kind_;
  Eigen::ArrayXd x_;
  Eigen::ArrayXd t_;
  Matrix weighted_;  // (nodes, degree + 1)
  // Of the last projection; the first two are between nodes.
  Eigen::ArrayXXd by_log_length_;
  Eigen::ArrayXXd by_log_period_;
  Matrix unfaded_;
};

}  // namespace bayeschaos
