// The spread of a prediction is taken about the value that is reported, so it also holds what the
// predictor leaves out.
#include "bayeschaos/posterior.hpp"
#include "statistics/output_covariance.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (points, outputs) The mixture's standard deviations about `value`.
Matrix spread_about(const Group& group, const Rows& points, const Matrix& values) {
  const std::vector<Index> all = natural_order(group.size());
  // In each output's unit, so that the squares neither overflow nor vanish.
  const Eigen::RowVectorXd units = group.state.scale.safe_unit();
  Matrix squares = Matrix::Zero(points.size(), group.size());
  FeatureCache cache;
  for (const Member& member : group.members) {
    const PointMoments moments = member.component->predict(points, cache);
    const Departures departures(group, member, moments.mean, values, all);
    const Vector scales =
        member.scale.expectation() *
        member.scale.squares(member.map->loadings * units.cwiseInverse().asDiagonal());
    squares.array() +=
        (departures.gaps.rowwise() / units.array()).square() +
        departures.slopes.square() * moments.variance.lazyProduct(scales.transpose()).array();
  }
  return (squares / static_cast<double>(group.members.size())).cwiseSqrt() * units.asDiagonal();
}

}  // namespace

Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  Points value = model_->fitted_mean(x, execution);
  Points std(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    parallel_ranges(x.rows(), 192, execution, [&](Index first, Index count) {
      std(Eigen::seqN(first, count), group.state.outputs) =
          spread_about(group, {inputs(), x.middleRows(first, count)},
                       value(Eigen::seqN(first, count), group.state.outputs));
    });
  }
  if (!model_->warped())
    return {value.reshaped<Eigen::RowMajor>(), std.reshaped<Eigen::RowMajor>()};
  std::vector<Warp> warps = model_->warps();
  for (Index k = 0; k < outputs(); ++k) {
    // An interval of an angle goes on past the end of the period.
    if (!warps[k].periodic) continue;
    for (double& angle : value.col(k)) angle = warps[k].physical(angle);
    warps[k] = {};
  }
  return Estimate(Estimate::Warped{value.reshaped<Eigen::RowMajor>(),
                                   std.reshaped<Eigen::RowMajor>(), std::move(warps)});
}

Points Posterior::predict_covariance(const PointsRef& x, const Execution& execution) const {
  require(x.rows() * outputs() * outputs() <= dense::max_values, x.rows(), " covariances of ",
          outputs(), " outputs are past the limit of ", dense::max_values, " numbers");
  Points covariance =
      output_covariance(*model_, natural_order(outputs()), x, 256, execution).covariance;
  if (!model_->warped()) return covariance;
  // The correlations are those on the warps' scales.
  const Vector stds = predict(x, execution).std();
  for (Index first = 0; first < stds.size(); first += outputs()) {
    auto block = covariance.middleRows(first, outputs());
    const Vector factors =
        stds.segment(first, outputs()).array() / block.diagonal().array().sqrt().max(1e-300);
    block = factors.asDiagonal() * block * factors.asDiagonal();
  }
  return covariance;
}

}  // namespace bayeschaos
