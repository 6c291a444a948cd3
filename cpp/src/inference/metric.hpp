// The sampler's mass matrix: the identity, and more along a few stiff directions.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

class Metric {
 public:
  explicit Metric(const Vector& pace) : pace_(pace), directions_(pace.size(), 0) {}
  /// From (dimension, count) gradients of the likelihood's part of the energy.
  static Metric from_gradients(const Vector& pace, Matrix gradients);

  /// With A A' the inverse of the mass matrix, these are A' gradient and A momentum.
  Vector force(const Vector& gradient) const { return soften(pace_.cwiseProduct(gradient)); }
  Vector velocity(const Vector& momentum) const { return pace_.cwiseProduct(soften(momentum)); }

 private:
  Vector soften(const Vector& v) const;

  Vector pace_;
  Matrix directions_;
  Vector shrinkage_;
};

}  // namespace bayeschaos
