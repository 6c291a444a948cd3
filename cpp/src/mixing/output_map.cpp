#include "mixing/output_map.hpp"

#include <algorithm>

#include "support/order.hpp"

namespace bayeschaos {
namespace {

// (outputs, columns) By Gram-Schmidt on the rows of values, largest first.
Matrix principal_combinations(const Matrix& values) {
  Matrix residual = values.transpose();
  const double least = 1e-24 * residual.squaredNorm();
  Matrix combinations = Matrix::Identity(values.cols(), std::min(values.rows(), values.cols()));
  Index count = 0;
  for (Index run = 0;
       count < combinations.cols() && residual.colwise().squaredNorm().maxCoeff(&run) > least;
       ++count) {
    const auto found = combinations.leftCols(count);
    const Vector direction =
        (residual.col(run) - found * Vector(found.transpose() * residual.col(run))).normalized();
    combinations.col(count) = direction;
    residual.noalias() -= direction * Eigen::RowVectorXd(direction.transpose() * residual);
  }
  return combinations.leftCols(std::max<Index>(count, 1));
}

}  // namespace

Mixed::Mixed(const Data& data, const std::vector<Index>& outputs, const OutputScale& scale)
    : seen(on_scale(data, scale)) {
  Matrix combinations = Matrix::Ones(1, 1);
  if (outputs.size() > 1) {
    combinations = principal_combinations(dense::stacked(seen.values, seen.deviations));
    seen.values = dense::product(seen.values, combinations);
    seen.deviations = dense::product(seen.deviations, combinations);
  }
  map = std::make_shared<const OutputMap>(
      OutputMap{outputs, scale, combinations.transpose() * scale.unit.asDiagonal()});
}

// The output with the run that stands out most is among them, in case that run diverged.
std::vector<Index> telling_outputs(const Matrix& y, const std::vector<bool>& constant) {
  constexpr Index most = 32;
  if (y.cols() == 1) return {0};
  std::vector<Index> varying;
  std::pair<double, Index> extreme{-1, 0};
  for (Index k = 0; k < y.cols(); ++k) {
    if (constant[k]) continue;
    varying.push_back(k);
    const Vector distances = (y.col(k).array() - order_statistic(y.col(k), 0.5)).abs();
    if (const double typical = order_statistic(distances, 0.5); typical > 0)
      extreme = std::max(extreme, {std::round(distances.maxCoeff() / typical), k});
  }
  if (varying.empty()) return {0};
  std::vector<Index> chosen = varying;
  // One from each stretch of them, at places that no period among the outputs keeps step with.
  const double stretch = static_cast<double>(varying.size()) / most;
  for (Index k = 0; k < most && stretch > 1; ++k) {
    const auto at = static_cast<double>(k);
    chosen[k] = varying[static_cast<std::size_t>(stretch * (at + std::fmod(0.618034 * at, 1.0)))];
  }
  chosen.resize(std::min<std::size_t>(chosen.size(), most));
  if (extreme.first > 30 && std::count(chosen.begin(), chosen.end(), extreme.second) == 0)
    chosen[0] = extreme.second;
  return chosen;
}

// The extremes are clipped, or one wild run would make them all alike.
double independent_outputs(const Matrix& y) {
  if (y.cols() == 1) return 1;
  Matrix clipped = y;
  for (auto column : clipped.colwise()) {
    column =
        column.cwiseMax(order_statistic(column, 0.06)).cwiseMin(-order_statistic(-column, 0.06));
    column.array() -= column.mean();
    if (const double length = dense::length(column); length > 0) column /= length;
  }
  const Matrix correlation = dense::product(clipped.transpose(), clipped);
  if (correlation.trace() == 0) return 1;
  return std::round(10 * std::pow(correlation.trace(), 2) / correlation.squaredNorm()) / 10;
}

}  // namespace bayeschaos
