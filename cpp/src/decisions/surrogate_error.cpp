#include "decisions/surrogate_error.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rows/periods.hpp"
#include "statistics/output_covariance.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// This is asked for a hundred thousand times, and a few members give the covariance well.
constexpr Index member_count = 8;
constexpr double own_share = 0.3;

bool is_doubted(const Model& model, Index row) {
  return std::any_of(model.groups().begin(), model.groups().end(), [&](const Group& group) {
    return std::binary_search(group.state.doubted.begin(), group.state.doubted.end(), row);
  });
}

}  // namespace

SurrogateError::SurrogateError(Posterior posterior, std::vector<Index> outputs, Vector measured,
                               bool exact)
    : posterior_(std::move(posterior)),
      outputs_(std::move(outputs)),
      measured_(std::move(measured)),
      exact_(exact) {
  for (const Index output : outputs_) {
    const auto [group, place] = posterior_.model().locate(output);
    warps_.push_back(group.state.scale.warp(place));
  }
  if (exact_ || posterior_.model().problem().options.prior) return;
  const LeaveOneOut left = posterior_.leave_one_out({1});
  const Eigen::ArrayXXd scores =
      (left.residuals.array() / left.variances.array().sqrt())(Eigen::indexing::all, outputs_);
  std::vector<Index> rows;
  for (const Index row : thin(scores.rows(), 2000)) {
    if (scores.row(row).isFinite().any() && !is_doubted(posterior_.model(), row))
      rows.push_back(row);
  }
  left_out_ = scores.isFinite().select(scores, 0)(rows, Eigen::indexing::all);
  constexpr Index count = 32;
  const Index size = measured_.size();
  const Points each = output_covariance(posterior_.model(), outputs_,
                                        posterior_.inputs().sample(count), member_count, {1})
                          .covariance;
  usual_.setZero(size, size);
  for (Index k = 0; k < count; ++k) usual_ += each.middleRows(k * size, size) / count;
  runs_ =
      standard_variables(posterior_.inputs(), Points(posterior_.x()(rows, Eigen::indexing::all)));
}

// (points * outputs, outputs) A weighted mean of the nearest runs' squared scores.
Matrix SurrogateError::local_shapes(const Points& x) const {
  const Index size = measured_.size();
  const Index rank = std::min(2 * x.cols() + 2, runs_.rows() - 1);
  const Matrix t = standard_variables(posterior_.inputs(), x);
  Matrix shapes(x.rows() * size, size);
  for (Index row = 0; row < x.rows(); ++row) {
    const Vector distances = dense::row_squares(runs_.rowwise() - t.row(row));
    std::vector<Index> near = natural_order(runs_.rows());
    const auto end = near.begin() + std::min(3 * rank + 1, runs_.rows());
    std::partial_sort(near.begin(), end, near.end(),
                      [&](Index a, Index b) { return distances[a] < distances[b]; });
    near.erase(end, near.end());
    const Vector roots = (-distances(near).array() / (distances[near[rank]] + 1e-12)).exp();
    const Matrix scores = roots.normalized().asDiagonal() * left_out_(near, Eigen::indexing::all);
    shapes.middleRows(row * size, size) = dense::product(scores.transpose(), scores);
  }
  return shapes;
}

SurrogateError::Misses SurrogateError::at(const Points& x) const {
  const Index size = measured_.size();
  OutputCovariance fitted =
      exact_
          ? OutputCovariance{posterior_.model().fitted_mean(x, {1})(Eigen::indexing::all, outputs_),
                             Points::Zero(x.rows() * size, size)}
          : output_covariance(posterior_.model(), outputs_, x, member_count, {1});
  const Matrix shapes = widened() ? local_shapes(x) : Matrix();
  Points usual = usual_.replicate(x.rows(), 1);
  Vector slopes(size);
  for (Index row = 0; row < x.rows(); ++row) {
    auto covariance = fitted.covariance.middleRows(row * size, size);
    const Vector stds = covariance.diagonal().cwiseSqrt();
    for (Index q = 0; q < size; ++q) {
      // A warp is taken as straight from the prediction towards the measurement, but no further
      // than the error reaches.
      const double z = fitted.mean(row, q);
      if (const auto [low, high] = warps_[q].bounds; warps_[q].periodic) {
        slopes[q] = 1;
        fitted.mean(row, q) = nearest_turn(measured_[q] - z, 0, high - low);
        continue;
      }
      slopes[q] = warps_[q].slope(
          z + std::clamp((warps_[q].fitted(measured_[q]) - z) / 2, -2 * stds[q], 2 * stds[q]));
      fitted.mean(row, q) = measured_[q] - warps_[q].physical(z);
    }
    const auto finish = [&](Eigen::Ref<Points> matrix) {
      if (widened()) {
        const Vector own = matrix.diagonal().cwiseSqrt();
        matrix += own.asDiagonal() * shapes.middleRows(row * size, size) * own.asDiagonal();
        matrix.diagonal() *= 1 + own_share;
      }
      matrix.array() *= slopes.lazyProduct(slopes.transpose()).array();
    };
    finish(covariance);
    if (widened()) finish(usual.middleRows(row * size, size));
  }
  return {std::move(fitted.mean), std::move(fitted.covariance), std::move(usual)};
}

}  // namespace bayeschaos
