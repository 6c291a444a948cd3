#include "quadrature/rules.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <limits>

#include "laws/shape.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos::quadrature {
namespace {

Range standard_bounds(const Law& law, const char* family) {
  const auto [lowest, highest] = law.support();
  require(std::isfinite(lowest) && std::isfinite(highest), law.description(),
          " is unbounded, so it has no ", family,
          " rule; use the Gauss or Leja rule, or truncate the law");
  return {law.standardise(lowest), law.standardise(highest)};
}

// Golub's: the last row of the Jacobi matrix is changed so that both bounds are eigenvalues.
Rule lobatto(const Law& law, int size) {
  const auto [lowest, highest] = standard_bounds(law, "Lobatto");
  Recurrence recurrence = law.recurrence(size);
  if (size == 1) return recurrence.gauss();
  const auto last_pivot = [&](double end) {
    double pivot = end - recurrence.a[0];
    for (int n = 1; n < size - 1; ++n)
      pivot = end - recurrence.a[n] - std::pow(recurrence.b[n - 1], 2) / pivot;
    return 1 / pivot;
  };
  const double low = last_pivot(lowest);
  const double high = last_pivot(highest);
  recurrence.a[size - 1] = (lowest * high - highest * low) / (high - low);
  recurrence.b[size - 2] = std::sqrt((highest - lowest) / (high - low));
  Rule rule = recurrence.gauss();
  rule.nodes[0] = lowest;
  rule.nodes[size - 1] = highest;
  return rule;
}

// The weights integrate the Chebyshev interpolant, whose moments a Gauss rule gives exactly.
Rule clenshaw_curtis(const Law& law, int size) {
  const auto [lowest, highest] = standard_bounds(law, "Clenshaw-Curtis");
  const double middle = (lowest + highest) / 2;
  const double half = (highest - lowest) / 2;
  if (size == 1) return {Vector::Constant(1, middle), Vector::Ones(1)};
  const Rule gauss = standard_rule(law, Family::gauss, size / 2 + 1);
  const Eigen::ArrayXd angles = ((middle - gauss.nodes.array()) / half).max(-1.0).min(1.0).acos();
  const double steps = size - 1;
  const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(size, 0, steps) / steps;
  Rule rule{middle + half * (pi * (places - 0.5)).sin(), Vector::Zero(size)};
  for (int n = 0; n < size; ++n) {
    const double moment = gauss.weights.dot((n * angles).cos().matrix());
    rule.weights.array() +=
        (n == 0 || n == size - 1 ? 1 : 2) * moment / steps * (n * pi * places).cos();
  }
  rule.weights[0] /= 2;
  rule.weights[size - 1] /= 2;
  return rule;
}

// From the mean, each node maximises the root of the density times its distances to the others.
Rule leja(const Law& law, int size) {
  constexpr int most = 101;
  require(size <= most, "a Leja rule has at most ", most, " nodes, not ", size);
  const Candidates candidates = law.shape().candidates();
  Eigen::ArrayXd merit = candidates.log_weights / 2;
  Vector nodes(size);
  Index best = 0;
  candidates.points.cwiseAbs().minCoeff(&best);
  for (double& node : nodes) {
    node = &node == nodes.data() && law.atoms() == 0 ? 0 : candidates.points[best];
    merit += (candidates.points.array() - node).abs().log();
    // A symmetric law ties left and right; rounding must not be what decides.
    const double top = merit.maxCoeff();
    best = std::find_if(merit.begin(), merit.end(),
                        [&](double value) { return value >= top - 1e-11; }) -
           merit.begin();
  }
  std::sort(nodes.begin(), nodes.end());
  return {nodes, interpolation(law, nodes).row(0)};
}

}  // namespace

Rule standard_rule(const Law& law, Family family, int size) {
  require(size > 0, "a rule needs 1 or more nodes, not ", size);
  if (law.atoms() > 0 && size >= law.atoms()) {
    const Vector& probabilities = law.definition().values;
    return {law.shape().candidates().points, probabilities / probabilities.sum()};
  }
  if (family == Family::gauss) return law.recurrence(size).gauss();
  if (family == Family::lobatto) return lobatto(law, size);
  return family == Family::leja ? leja(law, size) : clenshaw_curtis(law, size);
}

double physical_node(const Law& law, double t) {
  const auto [lowest, highest] = law.support();
  const auto is_at = [&](double x) {
    return std::isfinite(x) && std::abs(law.standardise(x) - t) < 1e-13;
  };
  const double x = std::clamp(law.physical(t), lowest, highest);
  if (law.atoms() == 0) return is_at(lowest) ? lowest : is_at(highest) ? highest : x;
  const Vector& atoms = law.definition().points;
  const auto above = std::lower_bound(atoms.begin(), atoms.end(), x);
  return is_at(*above) ? *above : above != atoms.begin() && is_at(*(above - 1)) ? *(above - 1) : x;
}

Matrix interpolation(const Law& law, const Vector& nodes) {
  const Matrix table = law.recurrence(static_cast<int>(nodes.size()) - 1).table(nodes);
  // With rows of one size it is nearly orthogonal at Gauss and Leja nodes.
  const Vector scales = table.cwiseAbs().rowwise().maxCoeff().cwiseInverse();
  return Eigen::PartialPivLU<Matrix>(scales.asDiagonal() * table)
      .solve(Matrix(scales.asDiagonal()));
}

Rule rule(const Law& law, Family family, int size) {
  Rule result = standard_rule(law, family, size);
  for (double& node : result.nodes) node = physical_node(law, node);
  return result;
}

}  // namespace bayeschaos::quadrature
