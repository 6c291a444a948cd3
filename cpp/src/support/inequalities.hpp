// A normal law under linear inequalities, by expectation propagation (Minka 2001):
//
//   w ~ N(0, I);   means + design w + N(0, softness) > 0 in every row.
//
// Each inequality is replaced by an observation of its row, with the value and the variance that
// give the row the right mean and variance, given all the other replacements.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

struct Inequalities {
  Inequalities(const Matrix& design, const Vector& means, double softness);

  /// (rows) The observations that replace them.
  Vector values;
  Vector variances;
  /// (rows) Each row's mean over its standard deviation, given the others.
  Vector scores;
  /// The logarithm of the probability that they all hold; and of its ratio to the density of those
  /// observations.
  double log_probability = 0;
  double log_ratio = 0;
  /// Of w.
  Vector mean;
  Matrix covariance;
};

}  // namespace bayeschaos
