#include "fusion/stationary.hpp"

#include <algorithm>
#include <cmath>

#include "bayeschaos/quadrature.hpp"
#include "laws/shape.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

struct Correlation {
  double value;
  double slope;
};

Correlation correlation(Smoothness::Kind kind, double r) {
  using Kind = Smoothness::Kind;
  if (r > 200) return {0, 0};
  if (kind == Kind::squared_exponential) {
    const double value = r < 20 ? std::exp(-r * r / 2) : 0;
    return {value, -r * value};
  }
  const double rate = std::sqrt(kind == Kind::matern_1_2 ? 1 : kind == Kind::matern_3_2 ? 3 : 5);
  const double s = rate * r;
  const double fall = std::exp(-s);
  if (kind == Kind::matern_1_2) return {fall, -fall};
  if (kind == Kind::matern_3_2) return {(1 + s) * fall, -rate * s * fall};
  return {(1 + s + s * s / 3) * fall, -rate * s * (1 + s) / 3 * fall};
}

}  // namespace

// The rule must outlast the polynomials, or what lies beyond them would be folded back in.
Stationary::Stationary(const Law& law, int degree, Smoothness::Kind kind) : kind_(kind) {
  const int nodes = 2 * degree + 16;
  const bool own_rule = law.atoms() > 0 && law.atoms() <= nodes;
  const Rule rule =
      quadrature::gauss(law, own_rule ? nodes : std::min(nodes, law.shape().known_steps()));
  x_ = rule.nodes;
  t_ = x_.unaryExpr([&](double x) { return law.standardise(x); });
  weighted_ = rule.weights.asDiagonal() * law.recurrence(degree).table(t_);
}

// A periodic input is wound round a circle, and the distance is the chord.
Stationary::Distance Stationary::distance(Index a, Index b, double length, double period) const {
  if (period == 0) return {std::abs(t_[a] - t_[b]) / length, 0};
  const double angle = pi * (x_[a] - x_[b]) / period;
  const double chord = 2 * std::sin(angle) / length;
  return {std::abs(chord), -std::copysign(2.0, chord) * angle * std::cos(angle) / length};
}

Matrix Stationary::project(double length, double period) const {
  Matrix at_nodes(x_.size(), x_.size());
  for (Index b = 0; b < x_.size(); ++b) {
    for (Index a = b; a < x_.size(); ++a)
      at_nodes(a, b) = at_nodes(b, a) =
          correlation(kind_, distance(a, b, length, period).value).value;
  }
  const Matrix projection =
      dense::product(weighted_.transpose(), dense::product(at_nodes, weighted_));
  const Vector kept = (projection.diagonal().array() > least_variance).cast<double>();
  return kept.asDiagonal() * projection * kept.asDiagonal();
}

Eigen::Vector2d Stationary::gradient(double length, double period, const Matrix& adjoint) const {
  const Matrix by_nodes = dense::product(dense::product(weighted_, adjoint), weighted_.transpose());
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (Index b = 0; b < x_.size(); ++b) {
    for (Index a = b + 1; a < x_.size(); ++a) {
      const Distance r = distance(a, b, length, period);
      sum += (by_nodes(a, b) + by_nodes(b, a)) * correlation(kind_, r.value).slope *
             Eigen::Vector2d(-r.value, r.by_log_period);
    }
  }
  return sum;
}

}  // namespace bayeschaos
