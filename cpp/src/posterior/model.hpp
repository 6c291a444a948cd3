// What a Posterior shares between its copies.
#pragma once

#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "posterior/group.hpp"
#include "statistics/shares.hpp"

namespace bayeschaos {

class Model {
 public:
  static constexpr Index max_levels = 50;

  Model(Problem problem, std::vector<Group> groups, std::vector<FunctionPart> mean_parts);

  const Problem& problem() const { return problem_; }
  const std::vector<Group>& groups() const { return groups_; }
  Index outputs() const { return problem_.y.cols(); }
  const std::vector<FunctionPart>& mean_parts() const { return mean_parts_; }
  const Function& mean_function() const { return mean_function_; }
  /// (points, outputs) The same on the scales of the outputs' warps.
  Matrix fitted_mean(const PointsRef& x, const Execution& execution) const {
    return fitted_mean_(x, execution);
  }
  /// The outputs of each group.
  std::vector<std::vector<Index>> partition() const;
  /// An output's group, and its place there.
  std::pair<const Group&, Index> locate(Index output) const;
  Report report(Index output) const;
  /// This simulator and the cheaper ones behind it.
  Index levels() const;
  /// Whether a group's moments and indices follow from its coefficients.
  bool orthonormal(const Group& group) const;
  /// Whether any output has a warp.
  bool warped() const;
  /// (outputs) The central ones.
  const std::vector<Warp>& warps() const { return warps_; }
  /// A warp of this output. If it is periodic, its values are then those within half a period of
  /// their circular mean.
  Warp about_mean(Index output, Warp warp) const;
  /// Whether any group is a field, of many outputs.
  bool has_field() const;
  /// (doubted runs, outputs) How far each of a group's doubted runs is from the predictor.
  Matrix misses_of_doubted(const Group& group) const;
  /// The one Gaussian that a group is under the user's prior with nothing to learn, if it is small
  /// enough for its covariance to be formed; otherwise null.
  const Component* single_gaussian(const Group& group) const;

  /// The draws behind the mean, the variance and each input's indices, made on first use.
  const PartialVariances& input_shares(const Execution& execution) const;

 private:
  Problem problem_;
  std::vector<Group> groups_;
  std::vector<FunctionPart> mean_parts_;
  Function mean_function_;
  Function fitted_mean_;
  std::vector<Warp> warps_;
  Vector centres_;  // The circular means, if any output is periodic.
  mutable std::mutex mutex_;
  mutable std::optional<PartialVariances> input_shares_;
};

/// From what was learned earlier, with the groups in the same order.
std::vector<Group> condition_groups(const Problem& problem, std::vector<GroupState> states,
                                    const Execution& execution);

/// Learns and conditions. With `before`, a model of the first runs, its hyperparameters are held.
std::shared_ptr<const Model> build_model(Problem problem, const Model* before,
                                         const Execution& execution);

}  // namespace bayeschaos
