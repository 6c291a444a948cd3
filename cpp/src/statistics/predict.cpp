// The spread of a prediction is taken about the value that is reported, so it also holds what the
// predictor leaves out.
#include "bayeschaos/posterior.hpp"
#include "statistics/mixed_outputs.hpp"
#include "statistics/output_covariance.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (points, outputs) The mixture's standard deviations about `values`, and their unevenness as in
// Estimate. The members' gaps from the values count as a normal error that they all share.
std::pair<Matrix, Matrix> spread_about(const Group& group, const Rows& points,
                                       const Matrix& values) {
  const std::vector<Index> all = natural_order(group.size());
  const auto count = static_cast<double>(group.members.size());
  // In each output's unit, so that the squares neither overflow nor vanish.
  const Eigen::RowVectorXd units = group.state.scale.safe_unit();
  Eigen::ArrayXXd gaps = Eigen::ArrayXXd::Zero(points.size(), group.size());
  Eigen::ArrayXXd variances = gaps;
  Eigen::ArrayXXd stds = gaps;
  FeatureCache cache;
  for (const Member& member : group.members) {
    const PointMoments moments = member.component->predict(points, cache);
    const Departures departures(group, member, moments.mean, values, all);
    const Vector scales =
        member.scale.expectation() *
        member.scale.squares(member.map->loadings * units.cwiseInverse().asDiagonal());
    const Eigen::ArrayXXd own =
        departures.slopes.square() * moments.variance.lazyProduct(scales.transpose()).array();
    gaps += (departures.gaps.rowwise() / units.array()).square() / count;
    variances += own / count;
    stds += own.sqrt() / count;
  }
  // For a log-normal standard deviation s, E[s]^2 / E[s^2] is exp(-unevenness^2).
  const double freedom = group.members[0].scale.freedom;
  const Eigen::ArrayXXd whole = gaps + variances;
  const Eigen::ArrayXXd evenness =
      (gaps + (freedom > 0 ? std::exp(-0.5 / freedom) : 1) * stds.square() + 1e-300) /
      (whole + 1e-300);
  return {whole.sqrt().matrix() * units.asDiagonal(), (-evenness.min(1.0).log()).sqrt()};
}

}  // namespace

void Posterior::check_mean() const { model_->check_mean(); }

Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  if (model_->mixing() != nullptr) return mixed::predict(*this, x, execution);
  Points value = model_->fitted_mean(x, execution);
  Points std(x.rows(), outputs());
  Points unevenness(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    parallel_ranges(x.rows(), 192, execution, [&](Index first, Index count) {
      const auto rows = Eigen::seqN(first, count);
      const auto spread = spread_about(group, {inputs(), x.middleRows(first, count)},
                                       value(rows, group.state.outputs));
      std(rows, group.state.outputs) = spread.first;
      unevenness(rows, group.state.outputs) = spread.second;
    });
  }

  std::vector<Warp> warps = model_->warps();
  for (Index k = 0; k < outputs(); ++k) {
    // An interval of an angle goes on past the end of the period.
    if (!warps[k].periodic) continue;
    for (double& angle : value.col(k)) angle = warps[k].physical(angle);
    warps[k] = {};
  }
  return Estimate(Estimate::Warped{value.reshaped<Eigen::RowMajor>(),
                                   std.reshaped<Eigen::RowMajor>(), std::move(warps),
                                   unevenness.reshaped<Eigen::RowMajor>()});
}

Points Posterior::predict_covariance(const PointsRef& x, const Execution& execution) const {
  require(x.rows() * outputs() * outputs() <= dense::max_values, x.rows(), " covariances of ",
          outputs(), " outputs are past the limit of ", dense::max_values, " numbers");
  Points covariance =
      model_->mixing() != nullptr
          ? mixed::predict_covariance(*this, x, execution)
          : output_covariance(*model_, natural_order(outputs()), x, 256, execution).covariance;
  if (!model_->warped()) return covariance;
  // The correlations are those on the warps' scales.
  const Vector stds = predict(x, execution).std();
  for (Index first = 0; first < stds.size(); first += outputs()) {
    auto block = covariance.middleRows(first, outputs());
    const Vector factors =
        stds.segment(first, outputs()).array() / block.diagonal().array().sqrt().max(1e-300);
    const Vector finite = (block.diagonal().array() > 0).select(factors, 0);
    block = finite.asDiagonal() * block * finite.asDiagonal();
    block.diagonal() = stds.segment(first, outputs()).cwiseAbs2();
  }
  return covariance;
}

}  // namespace bayeschaos
