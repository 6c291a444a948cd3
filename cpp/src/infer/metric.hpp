// The sampler's mass matrix: the identity, and more along a few stiff directions.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

class Metric {
 public:
  explicit Metric(const Vector& scales) : scales_(scales), directions_(scales.size(), 0) {}
  /// From (dimension, count) gradients of the likelihood's part of the energy.
  static Metric from_gradients(const Vector& scales, Matrix gradients);

  /// With A A' the inverse of the mass matrix, these are A' gradient and A momentum.
  Vector force(const Vector& gradient) const { return soften(scales_.cwiseProduct(gradient)); }
  Vector velocity(const Vector& momentum) const { return scales_.cwiseProduct(soften(momentum)); }

 private:
  Vector soften(const Vector& v) const;

  Vector scales_;
  Matrix directions_;
  Vector shrinkage_;
};

}  // namespace bayeschaos
