#include "transforms/output_scale.hpp"

#include <cmath>

#include "support/dense.hpp"

namespace bayeschaos {

void OutputScale::to_physical(Matrix& values) const {
  for (std::size_t k = 0; k < warps.size(); ++k)
    warps[k].to_physical(values.col(static_cast<Index>(k)));
}

void OutputScale::confine(const std::vector<Warp>& bounded) {
  warps.resize(bounded.size());
  for (std::size_t k = 0; k < warps.size(); ++k)
    std::tie(warps[k].bounds, warps[k].periodic) = std::tie(bounded[k].bounds, bounded[k].periodic);
  if (std::all_of(warps.begin(), warps.end(), [](const Warp& each) { return each.identity(); }))
    warps.clear();
}

WarpedValues::WarpedValues(const Warp& warp, const Eigen::ArrayXd& y)
    : z(y), log_slopes(Eigen::ArrayXd::Zero(y.size())) {
  if (!warp.curved()) return;
  if (warp.kind != Warp::Kind::power) {
    z = y.unaryExpr([&](double value) { return warp.fitted(value); });
    log_slopes = z.unaryExpr([&](double value) { return std::log(warp.slope(value)); });
    return;
  }
  const Eigen::ArrayXd ratios = (y - warp.origin) / warp.size;
  const Eigen::ArrayXd held = ratios.max(std::exp(warp.lowest)).min(std::exp(warp.highest));
  const Eigen::ArrayXd logs = held.log();
  const double power = warp.power;
  z = power == 0 ? logs
                 : logs.unaryExpr([&](double u) { return std::expm1(power * u) / power; }).eval();
  z = std::copysign(1.0, warp.size) * (z + (ratios - held) * (1 + power * z) / held);
  log_slopes = std::log(std::abs(warp.size)) + (1 - power) * logs;
}

Seen warped(const Data& data, Seen seen, const std::vector<Warp>& warps) {
  const Index points = data.rows.x.rows();
  const auto outputs = static_cast<Index>(warps.size());
  for (Index k = 0; k < outputs; ++k) {
    const WarpedValues values(warps[k], seen.values.col(k).head(points));
    const Eigen::ArrayXd shrinking = (-values.log_slopes).exp();
    seen.values.col(k).head(points) = values.z;
    if (k == 0) seen.known_variance.head(points).array() *= shrinking.square();
    // A censored run has a probability, which no scale changes, in place of a density.
    double stretch = values.log_slopes.sum() - values.log_slopes(data.censored.rows).sum();
    for (Index row = points; row < data.rows.size(); ++row) {
      seen.values(row, k) *= shrinking[data.rows.place[row]];
      stretch += values.log_slopes[data.rows.place[row]];
    }
    if (seen.deviations.rows() > 0) {
      const WarpedValues repeated(warps[k], seen.repeated.col(k));
      seen.deviations.col(k).array() *= (-repeated.log_slopes).exp();
      stretch += data.sites.pure_error.freedom.dot(repeated.log_slopes.matrix());
    }
    seen.log_stretch += stretch / static_cast<double>(outputs);
  }
  return seen;
}

Seen standardised(const Data& data, Seen seen, const OutputScale& scale) {
  const Vector factors = (scale.unit.array() > 0).select(scale.unit.cwiseInverse(), 0);
  seen.values = (seen.values - data.rows.level().lazyProduct(scale.offset)) * factors.asDiagonal();
  seen.known_variance = seen.known_variance * factors[0] * factors[0];
  seen.deviations *= factors.asDiagonal();
  seen.log_stretch += (data.count() - static_cast<double>(data.censored.rows.size())) *
                      scale.safe_unit().array().log().mean();
  return seen;
}

Seen on_scale(const Data& data, const OutputScale& scale) {
  return standardised(data, warped(data, data.seen, scale.warps), scale);
}

OutputScale scale_about(const Matrix& values, Index runs, std::vector<Warp> warps) {
  OutputScale scale{values.row(0), Eigen::RowVectorXd(values.cols()), std::move(warps)};
  for (Index k = 0; k < values.cols(); ++k) {
    // Measured from one value, so that equal ones give exactly 0.
    const Eigen::ArrayXd shifted = values.col(k).head(runs).array() - values(0, k);
    scale.offset[k] += shifted.mean();
    scale.unit[k] = dense::length(shifted - shifted.mean()) / std::sqrt(runs);
  }
  return scale;
}

}  // namespace bayeschaos
