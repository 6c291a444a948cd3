#include "infer/metric.hpp"

#include <algorithm>

#include "support/dense.hpp"

namespace bayeschaos {

Metric Metric::from_gradients(const Vector& scales, Matrix gradients) {
  gradients = scales.asDiagonal() * gradients;
  // One brush with a wall must not freeze that direction.
  Vector norms = gradients.colwise().norm();
  std::nth_element(norms.begin(), norms.begin() + norms.size() / 2, norms.end());
  const double longest = 1.5 * norms[norms.size() / 2];
  for (auto gradient : gradients.colwise()) {
    if (gradient.norm() > longest) gradient *= longest / gradient.norm();
  }
  const auto count = static_cast<double>(gradients.cols());
  const dense::Eigenpairs pairs =
      dense::eigenpairs(dense::product(gradients.transpose(), gradients) / count);
  const Index stiff = (pairs.values.array() > 1).count();
  const Eigen::ArrayXd curvatures = pairs.values.head(stiff);
  Metric metric(scales);
  metric.directions_ = dense::product(gradients, pairs.vectors.leftCols(stiff)) *
                       (curvatures * count).rsqrt().matrix().asDiagonal();
  // Stiff directions turn as a chain moves, and the full mass would hold it back where they are
  // not.
  metric.shrinkage_ = (1 + curvatures / 3).rsqrt() - 1;
  return metric;
}

Vector Metric::soften(const Vector& v) const {
  return v + directions_ * shrinkage_.cwiseProduct(directions_.transpose() * v);
}

}  // namespace bayeschaos
