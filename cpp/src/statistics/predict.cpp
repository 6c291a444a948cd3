// The spread of a prediction is taken about the value that is reported, so it also holds what the
// mean polynomial leaves out.
#include "bayeschaos/posterior.hpp"
#include "statistics/output_covariance.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (points, outputs) The mixture's standard deviations about `value`.
Matrix spread_about(const Group& group, const PointsRef& x, const PointsRef& value) {
  const Matrix loadings = group.standard_loadings();
  const Matrix centre =
      (value(Eigen::indexing::all, group.state.outputs).rowwise() - group.state.offset) *
      group.safe_unit().cwiseInverse().asDiagonal();
  Matrix squares = Matrix::Zero(x.rows(), loadings.cols());
  RowCache cache;
  for (const Member& member : group.members) {
    const PointMoments moments = member.component->predict(x, cache);
    const Vector scales = member.scale.expectation() * member.scale.squares(loadings);
    squares += (dense::product(moments.mean, loadings) - centre).cwiseAbs2() +
               moments.variance.lazyProduct(scales.transpose());
  }
  return (squares / static_cast<double>(group.members.size())).cwiseSqrt() *
         group.safe_unit().asDiagonal();
}

}  // namespace

Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  const Points value = model_->fitted_mean(x, execution);
  Points std(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    parallel_ranges(x.rows(), 192, execution, [&](Index first, Index count) {
      std(Eigen::seqN(first, count), group.state.outputs) =
          spread_about(group, x.middleRows(first, count), value.middleRows(first, count));
    });
  }
  if (!model_->warped())
    return {value.reshaped<Eigen::RowMajor>(), std.reshaped<Eigen::RowMajor>()};
  std::vector<Warp> warps(outputs());
  for (const Group& group : model_->groups()) warps[group.state.outputs[0]] = group.state.warp;
  return Estimate(Estimate::Warped{value.reshaped<Eigen::RowMajor>(),
                                   std.reshaped<Eigen::RowMajor>(), std::move(warps)});
}

Points Posterior::predict_covariance(const PointsRef& x, const Execution& execution) const {
  require(x.rows() * outputs() * outputs() <= dense::max_values, x.rows(), " covariances of ",
          outputs(), " outputs are past the limit of ", dense::max_values, " numbers");
  Points covariance =
      output_covariance(*model_, natural_order(outputs()), x, 256, Spikes::kept, execution)
          .covariance;
  if (!model_->warped()) return covariance;
  // Outputs with a warp are each on their own.
  const Vector variances = predict(x, execution).std().cwiseAbs2();
  for (Index k = 0; k < variances.size(); ++k) covariance(k, k % outputs()) = variances[k];
  return covariance;
}

}  // namespace bayeschaos
