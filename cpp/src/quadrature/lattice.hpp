// Randomised quasi-random points over the inputs' law.
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"
#include "support/order.hpp"
#include "support/random.hpp"

namespace bayeschaos {

/// A rank-one lattice rule. Each use shifts it at random, and so gives an unbiased estimate.
class Lattice {
 public:
  /// With the largest of a few prime sizes, from 61 to 8191, that is at most `points`.
  Lattice(Index points, Index dimension);

  Index size() const { return size_; }
  /// (size, dimension) Standard normal values.
  Matrix normals(Random& random) const;
  /// The same, uniform between 0 and 1.
  Matrix uniforms(Random& random) const;

 private:
  Index size_ = 61;
  std::vector<Index> generator_;
};

/// Inputs from independent standard normal values. Column k of those decides input order[k], given
/// the ones before it; so two rows that begin alike have the same first inputs.
Points place_in_order(const Inputs& inputs, const std::vector<Index>& order, const Matrix& normals);

struct WeightedPoints {
  Points x;
  Eigen::ArrayXd weights;  ///< They sum to 1.
};
/// Independent inputs from uniform values. In unbounded inputs they are spread more widely than
/// their laws, by up to `widening`, which reaches the far tails. In many such inputs the weights
/// would cost more than that gains.
WeightedPoints widened_points(const Inputs& inputs, const Matrix& uniforms, double widening);
/// Values of one law. A uniform one needs no detour through normal scores.
Vector place_one(const Law& law, const Vector& uniforms);

/// The standard normal values that have these probabilities below them.
Matrix normal_scores(const Matrix& uniforms);

}  // namespace bayeschaos
