#include <algorithm>
#include <cmath>
#include <limits>

#include "bayeschaos/posterior.hpp"
#include "noise/learned_noise.hpp"
#include "posterior/model.hpp"
#include "statistics/clusters.hpp"
#include "statistics/mixed_outputs.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

using Table = Eigen::ArrayXXd;

// One member's prediction of each site from the others, in standardised units: (sites, outputs).
struct Held {
  Table residuals;
  Table scales;      // The overall scale, learned without the site.
  Vector variances;  // (sites) In units of that scale.
  Vector surprise;   // (sites) Minus the log density of the residual, averaged over outputs.
};

Held hold_out(const Group& group, const Member& member, const std::vector<Index>& clusters) {
  const Dual dual = member.component->dual(clusters);
  Held held;
  held.variances = dual.precision.cwiseInverse();
  held.residuals =
      held.variances.asDiagonal() *
      dense::product(dual.weights.rightCols(group.columns()), group.map->standard_loadings());
  const Table squares = held.residuals.square().colwise() * dual.precision.array();
  const Vector total = member.scale.squares(member.map->standard_loadings());
  held.scales =
      total.cwiseMax(std::numeric_limits<double>::min()).transpose().replicate(squares.rows(), 1);
  Table surprise = squares / held.scales + held.scales.log();
  if (const double freedom = member.scale.freedom; freedom > 0) {
    const Table rest = (held.scales - squares).max(1e-12 * held.scales);
    surprise = freedom * held.scales.log() - (freedom - 1) * rest.log();
    held.scales = rest / std::max(freedom - 3, 1.0);
  }
  held.surprise = (surprise.rowwise().mean() + held.variances.array().log()) / 2;
  return held;
}

// (sites, members) The hyperparameters were learned from every run, so the members that predict a
// run best are too common. Importance weights, capped to tame their variance, undo that.
Table member_weights(const std::vector<Held>& held) {
  Table weights(held[0].surprise.size(), static_cast<Index>(held.size()));
  for (Index k = 0; k < weights.cols(); ++k) weights.col(k) = held[k].surprise;
  for (auto row : weights.rowwise()) {
    row = (row - row.maxCoeff()).exp();
    row = row.min(std::sqrt(row.size()) * row.mean());
    row /= row.sum();
  }
  return weights;
}

// Of the warp, from a run to its prediction. Scaled by this, a residual is as many standard
// deviations on either scale.
double secant(const Warp& warp, double y, double residual) {
  if (warp.identity() || warp.periodic) return 1;
  const double z = warp.fitted(y);
  return std::abs(residual) < 1e-6 ? warp.slope(z) : (y - warp.physical(z - residual)) / residual;
}

void fill_group(const Problem& problem, const Group& group, const Execution& execution,
                LeaveOneOut& out) {
  const Eigen::RowVectorXd unit = group.state.scale.safe_unit();
  const Sites& merged = group.runs.sites;
  const std::vector<Index> clusters = clusters_of(problem.inputs, merged.x);
  std::vector<Held> held(group.members.size());
  parallel_for(static_cast<Index>(held.size()), execution,
               [&](Index k) { held[k] = hold_out(group, group.members[k], clusters); });
  const Table weights = member_weights(held);
  Table residuals = Table::Zero(weights.rows(), unit.size());
  Table variances = residuals;
  for (Index k = 0; k < weights.cols(); ++k)
    residuals += held[k].residuals.colwise() * weights.col(k);
  for (Index k = 0; k < weights.cols(); ++k) {
    // One run is noisier than the mean of its repeats.
    Eigen::ArrayXd own = held[k].variances;
    if (const auto* noise = group.state.draws[k].noise<LearnedNoise>())
      own += noise->at(merged.places).array() * (1 - merged.repeats.array().inverse());
    variances +=
        (held[k].scales.colwise() * own + (held[k].residuals - residuals).square()).colwise() *
        weights.col(k);
  }
  for (Index row = 0; row < problem.x.rows(); ++row) {
    const Index site = group.runs.site_of_row[row];
    for (Index q = 0; q < unit.size() && site >= 0; ++q) {
      const Index output = group.state.outputs[q];
      const double residual = unit[q] * residuals(site, q);
      const Warp warp = group.state.scale.warp(q);
      const bool censored = merged.censored[site] != 0;
      const double stretch =
          secant(censored ? warp.unbounded() : warp, merged.y(site, q), residual);
      // A prediction beyond the bound that the run is at has no error.
      const bool met = merged.censored[site] * residual < 0;
      out.residuals(row, output) =
          (met ? 0 : stretch * residual) + (problem.y(row, output) - merged.y(site, q));
      out.variances(row, output) =
          std::pow(stretch * group.state.scale.unit[q], 2) * variances(site, q) +
          (problem.noise_variance(row, output) - merged.known_variance[site]);
    }
  }
}

}  // namespace

LeaveOneOut Posterior::leave_one_out(const Execution& execution) const {
  if (model_->mixing() != nullptr) return mixed::leave_one_out(*this, execution);
  const Matrix unknown =
      Matrix::Constant(y().rows(), outputs(), std::numeric_limits<double>::quiet_NaN());
  LeaveOneOut out{unknown, unknown};
  for (const Group& group : model_->groups()) {
    fill_group(model_->problem(), group, execution, out);
    // The fit is already without the runs that it doubts.
    const std::vector<Index>& rows = group.state.doubted;
    if (rows.empty()) continue;
    const Points std = predict(Points(x()(rows, Eigen::indexing::all)), execution)
                           .std()
                           .reshaped<Eigen::RowMajor>(rows.size(), outputs());
    out.residuals(rows, group.state.outputs) = model_->misses_of(rows, group.state.outputs);
    out.variances(rows, group.state.outputs) =
        std(Eigen::indexing::all, group.state.outputs).cwiseAbs2();
  }
  return out;
}

}  // namespace bayeschaos
