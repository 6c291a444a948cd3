#include "parts/sum.hpp"

namespace bayeschaos {

void Sum::reset(const Vector& known_variance) {
  has_dense = false;
  blocks.clear();
  diagonal = known_variance;
  mean.setZero(diagonal.size());
  gain.setOnes(diagonal.size());
  energy = 0;
}

void Sum::add(const Matrix& lower) {
  if (!has_dense) dense = lower;
  for (Index j = 0, size = lower.rows(); has_dense && j < size; ++j)
    dense::add_scaled(dense.col(j).tail(size - j), 1, lower.col(j).tail(size - j));
  has_dense = true;
}

void Sum::take(Matrix& lower) {
  if (has_dense) return add(lower);
  dense.swap(lower);
  has_dense = true;
}

void Sum::densify() {
  if (!has_dense) dense.setZero(diagonal.size(), diagonal.size());
  has_dense = true;
  for (const FeatureBlock& block : blocks) {
    if (block.outer != nullptr)
      dense += block.variances[0] * *block.outer;
    else
      dense::add_gram(dense, 1, Matrix(*block.design * block.variances.cwiseSqrt().asDiagonal()));
  }
  blocks.clear();
}

const Matrix& Adjoint::symmetric() {
  if (has_symmetric_) return symmetric_;
  symmetric_ = lower / 2;
  symmetric_.diagonal() *= 2;
  dense::mirror_lower(symmetric_);
  has_symmetric_ = true;
  return symmetric_;
}

Vector Adjoint::of(const FeatureBlock& block) const {
  if (lower.size() == 0) {
    const Vector& each = of_blocks.at(block.design);
    return block.outer != nullptr ? Vector::Constant(1, each.sum()) : each;
  }
  if (block.outer != nullptr)
    return Vector::Constant(1, block.variances[0] * dense::lower_dot(lower, *block.outer));
  const Vector squares =
      dense::product(lower, *block.design).cwiseProduct(*block.design).colwise().sum();
  return squares.cwiseProduct(block.variances);
}

}  // namespace bayeschaos
