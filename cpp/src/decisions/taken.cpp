#include "decisions/taken.hpp"

#include <cmath>

#include "support/dense.hpp"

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
