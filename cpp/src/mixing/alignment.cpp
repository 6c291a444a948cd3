#include "mixing/alignment.hpp"

namespace bayeschaos {
namespace {

// The sums of the steps between knots, from 0 at the middle knot.
Vector sums_from_middle(const Vector& steps) {
  Vector sums(steps.size() + 1);
  sums[0] = 0;
  for (Index i = 0; i < steps.size(); ++i) sums[i + 1] = sums[i] + steps[i];
  return sums.array() - sums[sums.size() / 2];
}

}  // namespace

Vector broken_line(const Vector& from, const Vector& to, const Vector& x) {
  const Index pieces = from.size() - 1;
  const Vector rates = (to.tail(pieces) - to.head(pieces)).array() /
                       (from.tail(pieces) - from.head(pieces)).array().max(1e-300);
  Vector y(x.size());
  for (Index k = 0, i = 0; k < x.size(); ++k) {
    i = piece_of(from, x[k], i);
    y[k] = to[i] + rates[i] * (x[k] - from[i]);
  }
  return y;
}

Timing::Timing(const Alignment& alignment, const Vector& numbers) : alignment_(alignment) {
  const Index pieces = alignment.paces.rows();
  const Eigen::ArrayXd logs = alignment.paces.lazyProduct(numbers.tail(numbers.size() - 1));
  widths_ = (alignment.knots.tail(pieces) - alignment.knots.head(pieces)).array() *
            logs.max(-7.0).min(7.0).exp();
  knots_ = sums_from_middle(widths_).array() + numbers[0];
}

Vector Timing::positions(const Vector& places) const {
  return broken_line(alignment_.knots, knots_, places);
}

Vector Timing::places(const Vector& positions) const {
  return broken_line(knots_, alignment_.knots, positions);
}

// A number that moves the run's knots later moves the place of a position earlier.
Matrix Timing::slopes(const Vector& positions) const {
  Matrix slopes(positions.size(), alignment_.size());
  const Vector& knots = alignment_.knots;
  for (Index k = 0, i = 0; k < positions.size(); ++k) {
    i = piece_of(knots_, positions[k], i);
    slopes(k, 0) = (knots[i] - knots[i + 1]) / widths_[i];
  }
  for (Index j = 1; j < slopes.cols(); ++j) {
    const Vector moves = sums_from_middle(widths_.cwiseProduct(alignment_.paces.col(j - 1)));
    slopes.col(j) = slopes.col(0).cwiseProduct(broken_line(knots_, moves, positions));
  }
  return slopes;
}

}  // namespace bayeschaos
