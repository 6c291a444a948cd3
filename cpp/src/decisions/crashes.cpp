#include "decisions/crashes.hpp"

#include "basis/coordinates.hpp"
#include "bayeschaos/limits.hpp"
#include "posterior/model.hpp"
#include "support/dense.hpp"
#include "support/inequalities.hpp"
#include "support/normal.hpp"
#include "support/order.hpp"
#include "support/random.hpp"

namespace bayeschaos {

Matrix CrashModel::Covariance::operator()(const Matrix& a, const Matrix& b) const {
  const Matrix left = a * scales.asDiagonal();
  const Matrix right = b * scales.asDiagonal();
  const Eigen::ArrayXXd products = dense::product(left, right.transpose());
  if (length == 0) return 1 + products;
  const Eigen::ArrayXXd squares =
      ((-2 * products).colwise() + dense::row_squares(left).array()).rowwise() +
      dense::row_squares(right).array().transpose();
  return 1 + 0.3 * products + (-squares / (2 * length * length)).exp();
}

double CrashModel::Covariance::variance(const Eigen::RowVectorXd& t) const {
  const double square = t.cwiseProduct(scales.transpose()).squaredNorm();
  return 1 + (length == 0 ? square : 0.3 * square + 1);
}

CrashModel::CrashModel(const Posterior& posterior, const std::vector<Index>& failed)
    : inputs_(posterior.model().fitted_inputs()) {
  const Index size = inputs_.size();
  std::vector<Index> rows;
  for (const Index row : thin(posterior.x().rows(), 250)) {
    if (inputs_.admits(posterior.x().row(row))) rows.push_back(row);
  }
  const Vector sides = Vector::NullaryExpr(static_cast<Index>(rows.size()), [&](Index k) {
    return std::binary_search(failed.begin(), failed.end(), rows[k]) ? 1.0 : -1.0;
  });
  if (!(sides.array() > 0).any()) return;
  t_ = standard_variables(inputs_, Points(posterior.x()(rows, Eigen::indexing::all)));

  // The inputs that go most with the failures are also tried on their own, at the price of
  // choosing.
  const std::vector<Index> order =
      falling_order(Vector(t_.transpose() * Vector(sides.array() - sides.mean())).cwiseAbs());
  double best = -HUGE_VAL;
  for (const Index count : {Index{1}, Index{2}, size}) {
    Vector scales = Vector::Zero(size);
    for (Index k = 0; k < std::min(count, size); ++k)
      scales[order[k]] = 1 / std::sqrt(std::min(count, size));
    const double price = count < size ? static_cast<double>(count) * std::log(size) / 2 : 0;
    for (const auto& [length, noise] :
         {std::pair(0.0, 1e-4), {0.0, 0.3}, {0.0, 10.0}, {1.2, 1e-4}, {0.5, 1e-4}}) {
      const Covariance trial{scales, length, noise};
      Matrix factor = trial(t_, t_);
      factor.diagonal().array() += noise;
      factor = dense::cholesky_of(factor);
      const Inequalities fit(sides.asDiagonal() * factor, Vector::Zero(sides.size()), 1e-6);
      if (!(fit.log_probability - price > best)) continue;
      std::tie(best, covariance_, factor_, mean_, spread_) =
          std::tuple(fit.log_probability - price, trial, factor, fit.mean, fit.covariance);
    }
  }
  least_ = chance(Points(posterior.x()(rows, Eigen::indexing::all))).minCoeff();
}

Matrix CrashModel::features(const PointsRef& x, Vector& rest) const {
  const Matrix t = standard_variables(inputs_, x);
  Matrix rows = covariance_(t, t_);
  dense::forward_solve_rows(rows, factor_);
  rest = Vector::NullaryExpr(t.rows(), [&](Index k) {
    return std::max(covariance_.variance(t.row(k)) - rows.row(k).squaredNorm(), 0.0) +
           covariance_.noise;
  });
  return rows;
}

Vector CrashModel::chance(const PointsRef& x) const {
  return any() ? score(x).unaryExpr(&normal_cdf).eval() : Vector::Zero(x.rows());
}

Vector CrashModel::score(const PointsRef& x) const {
  Vector variances;
  const Matrix rows = features(x, variances);
  variances += dense::product(rows, spread_).cwiseProduct(rows).rowwise().sum().cwiseMax(0);
  return Vector(rows * mean_).cwiseQuotient(variances.cwiseSqrt());
}

Vector CrashModel::mean_draws(const PointsRef& x, Index count, Seed seed) const {
  if (!any()) return Vector::Zero(count);
  Vector rest;
  const Matrix rows = features(x, rest);
  const Matrix root = dense::jittered_cholesky(spread_, Vector::Constant(mean_.size(), 1e-10));
  const Matrix weights =
      dense::product(root, Random(seed, Stream::statistics).normals(root.cols(), count)).colwise() +
      mean_;
  return Matrix(rest.cwiseSqrt().cwiseInverse().asDiagonal() * dense::product(rows, weights))
      .unaryExpr(&normal_cdf)
      .colwise()
      .mean();
}

Vector crash_chance(const Posterior& posterior, const PointsRef& x) {
  posterior.model().fitted_inputs().check(x);
  return CrashModel(posterior, posterior.failed()).chance(x);
}

// With no failure among n runs, the chance has its posterior under Jeffreys' prior.
Estimate crash_probability(const Posterior& posterior) {
  const std::vector<Index> failed = posterior.failed();
  Matrix draws = CrashModel(posterior, failed)
                     .mean_draws(posterior.inputs().sample(2000), 400, posterior.seed());
  Random random(posterior.seed(), Stream::remainder);
  for (double& draw : draws.col(0)) {
    if (failed.empty())
      draw = -std::expm1(-std::pow(random.normal(), 2) /
                         static_cast<double>(2 * posterior.x().rows() + 1));
  }
  return Estimate(std::move(draws), {0, 1});
}

}  // namespace bayeschaos
