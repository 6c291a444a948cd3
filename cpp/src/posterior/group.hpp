// Outputs that share their hyperparameters, and the mixture fitted to them.
#pragma once

#include <memory>
#include <vector>

#include "infer/learn.hpp"
#include "posterior/function_part.hpp"
#include "solve/component.hpp"

namespace bayeschaos {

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

/// One member of the mixture: the Gaussian posterior under one draw of the parts.
///
/// If that draw has a warp of its own, the component's columns are first those on its scale, and
/// then the same rows on the group's. Those make the predictor, and whatever has to be linear.
struct Member {
  std::shared_ptr<const Component> component;
  std::shared_ptr<const OutputMap> map;
  Scale scale;

  Index columns() const { return map->loadings.rows(); }
  /// (basis.size, columns)
  Matrix mean() const { return component->mean().leftCols(columns()); }
};

struct Group {
  Index size() const { return static_cast<Index>(state.outputs.size()); }
  Index columns() const { return map->loadings.rows(); }
  /// (basis.size, columns) A member's mean on the group's scale.
  Matrix central_mean(const Member& member) const {
    return member.component->mean().rightCols(columns());
  }
  /// (the member's columns, outputs) From a member's errors to the group's scale, to first order.
  Matrix error_loadings(const Member& member) const {
    return member.map->standard_loadings() * state.scale.unit.asDiagonal();
  }

  GroupState state;
  MergedRuns runs;  ///< Without those that are doubted.
  std::shared_ptr<const Data> data;
  std::shared_ptr<const OutputMap> map;
  /// What the data saw, in the map's columns.
  Seen seen;
  /// One for each of the state's draws.
  std::vector<Member> members;
};

/// Conditions on the problem's rows. Several states are the outputs of a coregional fit, in the
/// order of their chain.
std::vector<Group> condition(const Problem& problem, std::vector<GroupState> states,
                             const Inheritance& inheritance, const Execution& execution);

/// The mixture's mean as one series.
FunctionPart predictor_of(const Problem& problem, const Group& group, const Execution& execution);

/// (points, some outputs) How far a member's means lie from the predictor's values, on the group's
/// scale; and the slope of that scale in the member's. `places` are of those outputs in the group.
struct Departures {
  Departures(const Group& group, const Member& member, const Matrix& means, const Matrix& values,
             const std::vector<Index>& places);

  Eigen::ArrayXXd gaps;
  Eigen::ArrayXXd slopes;
};

}  // namespace bayeschaos
