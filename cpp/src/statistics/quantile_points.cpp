#include "statistics/quantile_points.hpp"

#include "posterior/breaks.hpp"
#include "quadrature/lattice.hpp"
#include "support/selection.hpp"

namespace bayeschaos {

// A jump, a spike or scatter may move a value anywhere, and far tails have errors that a pilot
// would not see.
QuantilePoints::QuantilePoints(const Posterior& posterior, Vector probabilities,
                               const Execution& execution)
    : probabilities_(std::move(probabilities)) {
  constexpr double margin = 0.01;
  const Model& model = posterior.model();
  const Warp& warp = model.warps()[0];
  if (model.outputs() > 1 || model.mixing() != nullptr || model.any_random() || warp.periodic ||
      !model.doubts().empty() || !breaks_of(model.groups()[0]).empty() ||
      probabilities_.size() > 16 || ((probabilities_.array() - 0.5).abs() > 0.501 - margin).any())
    return;
  const Inputs& inputs = posterior.inputs();
  Random random(posterior.seed(), Stream::design);
  const Points x = place_in_order(inputs, natural_order(inputs.size()),
                                  Lattice(4093, inputs.size()).normals(random));
  const Vector values = sorted(model.fitted_mean(x, execution));
  const Estimate errors =
      posterior.predict(Points(x(thin(x.rows(), 256), Eigen::indexing::all)), execution);
  const double reach = 4 * order_statistic(errors.warped()->std, 0.95);
  const auto end = [&](double p, double side) {
    const auto rank =
        static_cast<Index>(std::floor((p + side * margin) * static_cast<double>(values.size())));
    return rank < 0 || rank >= values.size() ? side * HUGE_VAL
                                             : warp.physical(values[rank] + side * reach);
  };
  for (const double p : probabilities_) windows_.push_back({end(p, -1), end(p, 1)});
}

std::vector<Index> QuantilePoints::ranks_among(Index count) const {
  std::vector<Index> ranks;
  for (const double p : probabilities_)
    ranks.push_back(static_cast<Index>(p * static_cast<double>(count)));
  return ranks;
}

Vector QuantilePoints::quantiles(const Vector& values) const {
  return at_ranks(values, ranks_among(values.size()));
}

PointSet QuantilePoints::narrowed(const PointSet& set, const Matrix& means) const {
  if (windows_.empty()) return set;
  Eigen::ArrayX<bool> near = Eigen::ArrayX<bool>::Zero(means.rows());
  const auto y = means.col(0).array();
  for (const Range window : windows_) near = near || (y >= window.lowest && y <= window.highest);
  std::vector<Index> ranks = ranks_among(y.size());
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    if (ranks[k] < (y < windows_[k].lowest).count() ||
        ranks[k] >= (y <= windows_[k].highest).count())
      return set;
    ranks[k] -= (!near && y < windows_[k].lowest).count();
  }
  std::vector<Index> kept;
  for (Index row = 0; row < y.size(); ++row) {
    if (near[row]) kept.push_back(row);
  }
  return {set.x(kept, Eigen::indexing::all),
          [ranks](const Vector& values, Index) { return at_ranks(values, ranks); }};
}

}  // namespace bayeschaos
