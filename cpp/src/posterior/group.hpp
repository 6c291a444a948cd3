// Outputs that share their hyperparameters, and the mixture fitted to them.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "inference/learn.hpp"
#include "posterior/component.hpp"
#include "posterior/function_part.hpp"
#include "posterior/merged_runs.hpp"

namespace bayeschaos {

/// All that is learned about a group. With the study, it determines the posterior.
struct GroupState {
  std::vector<Index> outputs;
  /// An output is standardised as (y - offset) / unit. The unit of a constant output is 0.
  Eigen::RowVectorXd offset;
  Eigen::RowVectorXd unit;
  std::vector<Hyperparameters> draws;
  Convergence convergence;
  /// Of a single output. It comes before the offset and the unit.
  Warp warp = {};

  bool fused() const { return draws[0].fused.has_value(); }
  /// Whether the evidence has put its terms in anything but the inputs themselves.
  bool combines() const { return draws[0].ridge || !draws[0].limits.empty(); }
  bool doubts(Index site) const {
    const std::vector<Index>& sites = draws[0].set_aside;
    return std::find(sites.begin(), sites.end(), site) != sites.end();
  }
  Index directions() const {
    const std::optional<RidgePart>& ridge = draws[0].ridge;
    return ridge ? ridge->directions.cols() : 0;
  }
};

/// The posterior of the overall scale: the columns' covariance is root root' / chi-squared.
struct Scale {
  Matrix root;
  /// Zero if the scale is not uncertain, and the covariance is root root'.
  double freedom;

  /// The mean of 1 / chi-squared.
  double expectation() const { return freedom > 0 ? 1 / (freedom - 2) : 1; }
  /// (outputs) Each output's scale, times chi-squared.
  Vector squares(const Matrix& loadings) const {
    return dense::row_squares(dense::product(loadings.transpose(), root));
  }
};

struct Member {
  std::shared_ptr<const Component> component;
  Scale scale;
  /// The mean and variance of the factor on a cheaper simulator.
  Eigen::Vector2d cheaper_scale = Eigen::Vector2d::Zero();
  /// If the component has spikes, the same without them.
  std::shared_ptr<const Component> smooth = nullptr;

  Member without_spikes() const { return {smooth ? smooth : component, scale, cheaper_scale}; }
};

struct Group {
  GroupState state;
  MergedRuns runs;
  std::shared_ptr<const OutputMap> map;
  /// The runs as the members see them: for a field, as combinations of the outputs.
  Sites sites;
  /// One for each of the state's draws.
  std::vector<Member> members;
  std::shared_ptr<const Inherited> inherited = nullptr;

  /// The unit of each output, but 1 for a constant one.
  Eigen::RowVectorXd safe_unit() const { return (state.unit.array() > 0).select(state.unit, 1); }
  /// (columns, outputs) To the outputs in those units.
  Matrix standard_loadings() const {
    return map->loadings * safe_unit().cwiseInverse().asDiagonal();
  }
};

/// Of a single output whose noise is not learned, unless it is the identity.
Sites warped(Sites sites, const Warp& warp);
Sites standardised(const Sites& physical, const GroupState& state);

bool learns_remainder(const Study& study, const MergedRuns& runs);

/// Learns the hyperparameters of these outputs.
GroupState learn_group(const Study& study, const std::vector<Index>& outputs,
                       const Learner& learner);

/// Conditions on the study's runs. If `before` is the same group on the first of those runs, its
/// factors are updated where that is possible.
Group condition_group(const Study& study, GroupState state, const Group* before,
                      const Execution& execution);

/// The mixture's mean as one polynomial.
FunctionPart mean_part(const Study& study, const Group& group, const Execution& execution);

}  // namespace bayeschaos
