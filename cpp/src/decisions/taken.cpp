#include "decisions/taken.hpp"

#include <algorithm>
#include <cmath>

#include "infer/mode.hpp"
#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

Eigen::RowVectorXd standardised(const Inputs& inputs, const Eigen::RowVectorXd& x) {
  return Eigen::RowVectorXd::NullaryExpr(x.size(), [&](Index i) {
    return inputs.law(i).admits(x[i]) ? inputs.law(i).standardise(x[i]) : std::nan("");
  });
}

}  // namespace

void Taken::add(const PointsRef& x, double radius) {
  Index count = t_.rows();
  t_.conservativeResize(count + x.rows(), Eigen::NoChange);
  for (const auto& point : x.rowwise()) {
    t_.row(count) = standardised(inputs_, point);
    count += t_.row(count).allFinite() ? 1 : 0;
  }
  t_.conservativeResize(count, Eigen::NoChange);
  radii_ = dense::stacked<Vector>(radii_, Vector::Constant(count - radii_.size(), radius));
}

void Taken::claim(const Points& candidates) {
  Matrix t(candidates.rows(), candidates.cols());
  for (Index row = 0; row < t.rows(); ++row)
    t.row(row) = standardised(inputs_, candidates.row(row));
  for (const Index k : thin(t_.rows(), 2000)) {
    const Eigen::ArrayXd squares = dense::row_squares(t.rowwise() - t_.row(k));
    Index twin = 0;
    const double least = squares.minCoeff(&twin);
    const double next = (squares > least).select(squares, HUGE_VAL).minCoeff();
    if (least > 0 && least < std::min(4e-4 * static_cast<double>(t.cols()), next / 100))
      add(candidates.row(twin), 1e-4);
  }
}

Vector Taken::nearest(const PointsRef& x) const {
  Vector squares = Vector::Constant(x.rows(), HUGE_VAL);
  for (Index row = 0; row < x.rows() && t_.rows() > 0; ++row)
    squares[row] = dense::row_squares(t_.rowwise() - standardised(inputs_, x.row(row))).minCoeff();
  return squares;
}

Vector Taken::log_novelty(const PointsRef& x) const {
  // Closer than this, the fit would take two runs for one.
  constexpr double same = 3e-6;
  Vector sums = Vector::Zero(x.rows());
  for (Index row = 0; row < x.rows(); ++row) {
    const Eigen::RowVectorXd t = standardised(inputs_, x.row(row));
    for (Index k = 0; k < t_.rows(); ++k) {
      const double square = (t_.row(k) - t).squaredNorm() / static_cast<double>(t.size());
      const double ratio = square / (radii_[k] * radii_[k]);
      if (square < same * same) sums[row] = -HUGE_VAL;
      if (ratio < 20) sums[row] += std::log(-std::expm1(-ratio));
    }
  }
  return sums;
}

}  // namespace bayeschaos
