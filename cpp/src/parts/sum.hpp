// The normal law of the rows, as the parts add to it; and the gradient that they get back.
#pragma once

#include <map>
#include <vector>

#include "support/dense.hpp"

namespace bayeschaos {

/// Features at the rows, with independent weights.
struct FeatureBlock {
  const Matrix* design;  ///< (rows, weights) It stays the same from one evaluation to the next.
  Vector variances;
  /// design design', which may be given if the variances are all equal.
  const Matrix* outer = nullptr;
};

/// gain * values ~ N(mean, dense + the blocks' covariances + diagonal)
struct Sum {
  /// Keeps the memory.
  void reset(const Vector& known_variance);
  /// Adds the lower triangle of a covariance.
  void add(const Matrix& lower);
  /// The same, but `lower` may be exchanged for other memory.
  void take(Matrix& lower);
  /// Moves the blocks into `dense`.
  void densify();

  Matrix dense;
  bool has_dense = false;
  std::vector<FeatureBlock> blocks;
  Vector diagonal;
  Vector mean;
  Vector gain;
  Vector repeat_variance;  ///< Of each run in the PureError.
  double energy = 0;       ///< Any more, such as the Jacobian of the gain.
};

/// The energy's gradient in the entries of a Sum.
struct Adjoint {
  /// Both triangles of the gradient in `dense`.
  const Matrix& symmetric();
  /// In the logarithms of a block's variances; or if it has `outer`, their sum.
  Vector of(const FeatureBlock& block) const;
  /// Call this when `lower` has changed.
  void forget() { has_symmetric_ = false; }

  /// In the lower triangle of `dense`, and zero above. Empty if the features' form was taken.
  Matrix lower;
  std::map<const Matrix*, Vector> of_blocks;  ///< In that case, by design.
  Vector diagonal;
  Matrix residuals;  ///< (rows, outputs) In gain * values - mean.
  Vector log_gain;
  Vector log_repeat_variance;

 private:
  Matrix symmetric_;
  bool has_symmetric_ = false;
};

}  // namespace bayeschaos
