#include "laws/hypercube.hpp"

#include <algorithm>
#include <cmath>

#include "support/random.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;

// The squared centred discrepancy of points u in [-1/2, 1/2]^d is, up to a constant,
// mean over pairs of (product of pair_factor) - 2 mean over points of (product of point_factor).
double point_factor(double u) { return 1 + (std::abs(u) - u * u) / 2; }

Array pair_factor(const Array& column, double u) {
  return 1 + (column.abs() + std::abs(u) - (column - u).abs()) / 2;
}

// Left alone, the swaps would put every point of a small design equally far from the centre, where
// a curvature that all inputs share cannot be told from a constant. So with five inputs or more the
// distances keep three quarters of the variance that chance gives them.
void lower_discrepancy(Eigen::ArrayXXd& u, Random& random) {
  const Index count = u.rows();
  Array points = u.unaryExpr(&point_factor).rowwise().prod();
  Eigen::ArrayXXd pairs = Eigen::ArrayXXd::Ones(count, count);
  for (Index i = 0; i < u.cols(); ++i) {
    for (Index a = 0; a < count; ++a) pairs.col(a) *= pair_factor(u.col(i), u(a, i));
  }
  Array distances = u.abs().rowwise().sum();
  double spare = (distances - distances.mean()).square().sum() -
                 (u.cols() > 4 ? 0.75 * static_cast<double>(u.size()) / 48 : 0);
  const Index attempts = std::min(30 * u.size(), 10'000'000 / count);
  for (Index attempt = 0; attempt < attempts; ++attempt) {
    const Index i = random.below(u.cols());
    const Index a = random.below(count);
    const Index b = random.below(count);
    const double shift = std::abs(u(b, i)) - std::abs(u(a, i));
    const double spread = 2 * shift * (shift + distances[a] - distances[b]);
    if (a == b || spread < std::min(-spare, 0.0)) continue;
    Array ratio = pair_factor(u.col(i), u(b, i)) / pair_factor(u.col(i), u(a, i));
    ratio[a] = ratio[b] = 1;
    const double own = (1 + std::abs(u(b, i))) / (1 + std::abs(u(a, i)));
    const double alone = point_factor(u(b, i)) / point_factor(u(a, i));
    const double pair_change =
        2 * (pairs.col(a) * (ratio - 1) + pairs.col(b) * (1 / ratio - 1)).sum() +
        pairs(a, a) * (own - 1) + pairs(b, b) * (1 / own - 1);
    const double point_change = points[a] * (alone - 1) + points[b] * (1 / alone - 1);
    if (pair_change >= 2 * static_cast<double>(count) * point_change) continue;
    ratio[a] = own;
    pairs.col(a) *= ratio;
    ratio[a] = 1;
    ratio[b] = own;
    pairs.col(b) /= ratio;
    for (const Index changed : {a, b}) pairs.row(changed) = pairs.col(changed).transpose().eval();
    points[a] *= alone;
    points[b] /= alone;
    distances[a] += shift;
    distances[b] -= shift;
    spare += spread;
    std::swap(u(a, i), u(b, i));
  }
}

}  // namespace

Points latin_hypercube(Index count, Index dimension, Seed seed) {
  Random random(seed, Stream::design);
  Eigen::ArrayXXd u(count, dimension);
  for (Index i = 0; i < dimension; ++i) {
    const std::vector<Index> cells = random.permutation(count);
    for (Index row = 0; row < count; ++row) {
      u(row, i) =
          (static_cast<double>(cells[row]) + random.uniform()) / static_cast<double>(count) - 0.5;
    }
  }
  if (dimension > 1 && count <= 1000) lower_discrepancy(u, random);
  // Rounding must not reach an end, where a normal law's quantile is infinite.
  return (u + 0.5).max(0x1p-53).min(1 - 0x1p-53);
}

}  // namespace bayeschaos
