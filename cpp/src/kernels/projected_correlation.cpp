#include "kernels/projected_correlation.hpp"

#include <algorithm>
#include <cmath>

#include "bayeschaos/quadrature.hpp"
#include "laws/shape.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// Variances below this fade out. They are mostly rounding, which derivatives would magnify.
constexpr double faint = 1e-12;

using Array = Eigen::ArrayXXd;

struct Correlation {
  Array value;
  Array slope;
};

// Of a signed distance.
Correlation correlation(Smoothness::Kind kind, const Array& r) {
  using Kind = Smoothness::Kind;
  if (kind == Kind::squared_exponential) {
    const Array value = (-r.square() / 2).max(-200.0).exp();
    return {value, -r * value};
  }
  const double rate = std::sqrt(kind == Kind::matern_1_2 ? 1 : kind == Kind::matern_3_2 ? 3 : 5);
  const Array s = (rate * r.abs()).min(200.0);
  const Array fall = (-s).exp();
  if (kind == Kind::matern_1_2) return {fall, -r.sign() * fall};
  if (kind == Kind::matern_3_2) return {(1 + s) * fall, -3 * r * fall};
  return {(1 + s + s.square() / 3) * fall, -5 * r * (1 + s) / 3 * fall};
}

Array differences(const Eigen::ArrayXd& values) {
  return values.replicate(1, values.size()).rowwise() - values.transpose();
}

Array outer(const Vector& a, const Vector& b) { return a.lazyProduct(b.transpose()); }

}  // namespace

// The rule must outlast the polynomials, or what lies beyond them would be folded back in.
ProjectedCorrelation::ProjectedCorrelation(const Law& law, int degree, Smoothness::Kind kind)
    : kind_(kind) {
  const int nodes = 3 * degree / 2 + 16;
  const bool own_rule = law.atoms() > 0 && law.atoms() <= nodes;
  const Rule rule =
      quadrature::gauss(law, own_rule ? nodes : std::min(nodes, law.shape().known_steps()));
  x_ = rule.nodes;
  t_ = x_.unaryExpr([&](double x) { return law.standardise(x); });
  weighted_ = rule.weights.asDiagonal() * law.recurrence(degree).table(t_.matrix());
}

Matrix ProjectedCorrelation::project(double length, double period) {
  Array r;
  if (period == 0) {
    r = differences(t_) / length;
  } else {  // The input is wound round a circle, and the distance is the chord.
    const Eigen::ArrayXd angles = pi * (x_ - x_.mean()) / period;
    const Vector sines = angles.sin();
    const Vector cosines = angles.cos();
    r = 2 / length * (outer(sines, cosines) - outer(cosines, sines));
    by_log_period_ =
        -2 / length * differences(angles) * (outer(cosines, cosines) + outer(sines, sines));
  }
  const Correlation between = correlation(kind_, r);
  by_log_length_ = -r * between.slope;
  by_log_period_ = period == 0 ? Array() : Array(by_log_period_ * between.slope);
  unfaded_ = dense::product(weighted_.transpose(), dense::product(between.value, weighted_));
  const Eigen::ArrayXd variances = unfaded_.diagonal().cwiseMax(0);
  const Vector kept = variances / (variances + faint);
  return kept.asDiagonal() * unfaded_ * kept.asDiagonal();
}

Eigen::Vector2d ProjectedCorrelation::gradient(const Matrix& adjoint) const {
  const Eigen::ArrayXd variances = unfaded_.diagonal().cwiseMax(0);
  const Vector kept = variances / (variances + faint);
  const Vector by_kept = (adjoint + adjoint.transpose()).cwiseProduct(unfaded_).lazyProduct(kept);
  Matrix by_entries = kept.asDiagonal() * adjoint * kept.asDiagonal();
  by_entries.diagonal().array() += by_kept.array() * faint / (variances + faint).square();
  const Array by_nodes =
      dense::product(dense::product(weighted_, by_entries), weighted_.transpose());
  return {(by_nodes * by_log_length_).sum(),
          by_log_period_.size() > 0 ? (by_nodes * by_log_period_).sum() : 0};
}

}  // namespace bayeschaos
