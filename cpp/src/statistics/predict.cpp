// The spread of a prediction is taken about the value that is reported, so it also holds what the
// predictor leaves out.
#include "bayeschaos/posterior.hpp"
#include "posterior/spread.hpp"
#include "statistics/mixed_outputs.hpp"
#include "statistics/output_covariance.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {

void Posterior::check_mean() const { model_->check_mean(); }

Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  if (model_->mixing() != nullptr) return mixed::predict(*this, x, execution);
  Points value = model_->fitted_mean(x, execution);
  Points std(x.rows(), outputs());
  Points unevenness(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    const std::vector<Index>& own = group.state.outputs;
    const MixtureSpread spread(group, x, value(Eigen::indexing::all, own), execution);
    // The members' gaps count as a normal error that they all share. For a log-normal standard
    // deviation s, E[s]^2 / E[s^2] is exp(-unevenness^2).
    const Eigen::ArrayXXd whole = spread.gaps + spread.variances;
    const Eigen::ArrayXXd evenness =
        (spread.gaps + scale_evenness(group) * spread.stds.square() + 1e-300) / (whole + 1e-300);
    std(Eigen::indexing::all, own) =
        Matrix(whole.sqrt().matrix() * group.state.scale.safe_unit().asDiagonal());
    unevenness(Eigen::indexing::all, own) = Matrix((-evenness.min(1.0).log()).sqrt());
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
          : output_covariance(*model_, natural_order(outputs()), x, false, execution).covariance;
  // The correlations are those on the warps' scales, and of every member.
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
