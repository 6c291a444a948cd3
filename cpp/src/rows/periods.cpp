#include "rows/periods.hpp"

#include <algorithm>

#include "rows/plain_covariance.hpp"
#include "rows/responses.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The circle is cut in the widest gap between the runs.
Vector cut_in_gap(const Vector& y, double period) {
  Vector turns = y - period * (y / period).array().floor().matrix();
  std::sort(turns.begin(), turns.end());
  turns = dense::stacked<Vector>(turns, Vector::Constant(1, turns[0] + period));
  Index gap = 0;
  (turns.tail(y.size()) - turns.head(y.size())).maxCoeff(&gap);
  const double centre = (turns[gap] + turns[gap + 1] + period) / 2;
  return y.unaryExpr([&](double value) { return nearest_turn(value, centre, period); });
}

// From one run outwards, each takes the turn that is nearest to what those before it predict. The
// next is always the one that is predicted best, so this is a Cholesky factorisation with pivots.
Vector followed(Vector y, const Matrix& covariance, Index first, double period) {
  Matrix factor = Matrix::Zero(y.size(), y.size());
  Vector means = Vector::Constant(y.size(), y[first]);
  Vector variances = covariance.diagonal();
  for (Index step = 0, next = first; step < y.size(); ++step, variances.minCoeff(&next)) {
    y[next] = nearest_turn(y[next], means[next], period);
    const double std = std::sqrt(variances[next]);
    factor.col(step) = (covariance.col(next) - Vector(factor * factor.row(next).transpose())) / std;
    means += factor.col(step) * (y[next] - means[next]) / std;
    variances -= factor.col(step).cwiseAbs2();
    variances[next] = HUGE_VAL;
  }
  return y;
}

Vector unwrapped(const Matrix& t, const Vector& y, double period) {
  const std::vector<Index> some = thin(y.size(), 300);
  const Matrix known = t(some, Eigen::indexing::all);
  Matrix covariance = plain_covariance(known, known).array() + 100;
  covariance.diagonal().array() += 1e-3;
  const Matrix factor = dense::cholesky_of(covariance);
  const auto whitened = [&](const Vector& values) {
    Matrix row = (values.array() - values.mean()).transpose() / period;
    dense::forward_solve_rows(row, factor);
    return row;
  };
  Vector cut = cut_in_gap(y, period);
  Vector best = cut(some);
  for (const Index first : thin(best.size(), 12)) {
    const Vector trial = followed(y(some), covariance, first, period);
    if (whitened(trial).norm() < 0.9 * whitened(best).norm()) best = trial;
  }
  if (best == Vector(cut(some))) return cut;
  Matrix weights = period * whitened(best);
  dense::back_solve_rows(weights, factor);
  return Vector::NullaryExpr(y.size(), [&](Index row) {
    const double mean =
        (plain_covariance(t.row(row), known).array() + 100).cwiseProduct(weights.array()).sum();
    return nearest_turn(y[row], best.mean() + mean, period);
  });
}

}  // namespace

double circular_mean(const Vector& y, double period, double centre) {
  const Eigen::ArrayXd angles = 2 * pi / period * (y.array() - centre);
  return centre + period / (2 * pi) * std::atan2(angles.sin().sum(), angles.cos().sum());
}

void unwrap_periods(Problem& problem) {
  for (Index k = 0; k < problem.y.cols(); ++k) {
    const double period = problem.output(k).period;
    if (period == 0) continue;
    const auto is_level_of_it = [&](const Observation& observation) {
      return observation.output == k && level_of(observation.functional) != 0;
    };
    const FitOptions& options = problem.options;
    require(
        !options.cheaper && !options.prior &&
            std::none_of(options.observations.begin(), options.observations.end(), is_level_of_it),
        "'", options.labels.outputs[k],
        "' has a period, so a prior or an observation of its level would not say which turn it "
        "means. Give runs and gradients alone, or leave out the period and unwrap the values");
    if (problem.wrapped.size() == 0) problem.wrapped = problem.y;
    std::vector<Index> rows;
    for (Index row = 0; row < problem.y.rows(); ++row) {
      if (!std::isnan(problem.y(row, k))) rows.push_back(row);
    }
    if (rows.empty()) continue;
    const Vector y =
        unwrapped(standard_variables(problem.inputs, Points(problem.x(rows, Eigen::indexing::all))),
                  problem.y(rows, k), period);
    problem.y(rows, k) = y.array() - period * std::round((y[0] - problem.y(rows[0], k)) / period);
  }
}

}  // namespace bayeschaos
