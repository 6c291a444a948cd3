// What a Posterior shares between its copies.
//
// A plain model's outputs are those of its groups. A mixed model's outputs are a Mixing of those of
// a plain one, its latent functions; its groups are then the latent model's.
#pragma once

#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "mixing/mixing.hpp"
#include "posterior/group.hpp"
#include "statistics/shares.hpp"

namespace bayeschaos {

/// Runs that are taken to have diverged in some outputs.
struct Doubt {
  std::vector<Index> outputs;
  std::vector<Index> rows;
  std::size_t group;  ///< One that those outputs follow.
  Index runs;         ///< The distinct ones, these too.
};

class Scatter;

class Model {
 public:
  static constexpr Index max_levels = 50;

  Model(Problem problem, std::vector<Group> groups, std::vector<FunctionPart> mean_parts);

  /// A `view` is of other quantities than were fitted.
  Model(Problem problem, std::shared_ptr<const Model> latent, Mixing mixing, bool view);

  /// The same as `base`, but for the laws that its statistics are over.
  Model(const std::shared_ptr<const Model>& base, const Inputs& laws);

  /// Null unless it was made so.
  const std::shared_ptr<const Model>& base() const { return base_; }
  /// Those that its functions are expanded in, and that admit its runs.
  const Inputs& fitted_inputs() const { return latent().problem_.inputs; }
  bool has_other_laws() const { return !(fitted_inputs() == problem_.inputs); }
  /// Whether an output has scatter that is part of it.
  bool is_random(Index output) const;
  bool any_random() const;
  /// Throws std::invalid_argument if its mean function is not the mean of the runs at a point.
  void check_mean() const;
  /// Of the latent functions, made on first use.
  const Scatter& scatter() const;

  const Problem& problem() const { return problem_; }
  Index outputs() const { return problem_.y.cols(); }
  /// Null for a plain model.
  const Mixing* mixing() const { return mixing_.get(); }
  /// For a plain model, one that passes every output.
  Mixing whole_mixing() const;
  const Model& latent() const { return latent_ ? *latent_ : *this; }
  const std::shared_ptr<const Model>& shared_latent() const { return latent_; }
  bool is_view() const { return view_; }
  /// Whether an output is anything but one latent function itself.
  bool is_mixed(Index output) const;
  /// The latent function that an output is, or else the first of those that it is mixed from.
  Index lead(Index output) const;
  /// A function of the latent model, as one of this.
  Function mixed(const Function& latent, double deviate = 0) const {
    return mixing_ ? latent.mixed(mixing_, deviate) : latent;
  }
  const std::vector<Group>& groups() const { return latent().groups_; }
  const std::vector<FunctionPart>& mean_parts() const { return latent().mean_parts_; }
  const Function& mean_function() const { return mean_function_; }
  /// (points, outputs) The same on the scales of the outputs' warps.
  Matrix fitted_mean(const PointsRef& x, const Execution& execution) const {
    return fitted_mean_(x, execution);
  }
  /// The outputs of each group.
  std::vector<std::vector<Index>> partition() const;
  /// The outputs whose lead is in each group.
  std::vector<std::vector<Index>> followers() const;
  /// The group of an output's lead, and its place there.
  std::pair<const Group&, Index> locate(Index output) const;
  Report report(Index output) const;
  /// Whether every run gave the same value, and the model holds it there.
  bool is_constant(Index output) const;
  /// The output's distinct runs that count.
  Vector run_values(Index output) const;
  /// This simulator and the cheaper ones behind it.
  Index levels() const;
  /// Whether a group's moments and indices follow from its coefficients.
  bool orthonormal(const Group& group) const;
  /// Whether any output has a warp.
  bool warped() const;
  /// (outputs) The central ones.
  const std::vector<Warp>& warps() const { return warps_; }
  /// The one that its errors are normal under: none, for an output that is mixed.
  Warp fitted_warp(Index output) const { return is_mixed(output) ? Warp() : warps_[output]; }
  /// The slope of that at a typical value.
  double typical_slope(Index output) const {
    return fitted_warp(output).slope(
        locate(output).first.state.scale.offset[locate(output).second]);
  }
  /// About the standard deviation of an output's runs; never 0.
  double typical_spread(Index output) const;
  /// A warp of this output. If it is periodic, its values are then those within half a period of
  /// their circular mean.
  Warp about_mean(Index output, Warp warp) const;
  /// Whether many outputs share a group, or latent functions.
  bool has_field() const;
  std::vector<Doubt> doubts() const;
  /// (rows, outputs) How far each of those runs is from the predictor; 0 in a gap.
  Matrix misses_of(const std::vector<Index>& rows, const std::vector<Index>& outputs) const;
  /// The one Gaussian that a group is under the user's prior with nothing to learn, if it is small
  /// enough for its covariance to be formed; otherwise null.
  const Component* single_gaussian(const Group& group) const;

  /// The draws behind the mean, the variance and each input's indices, made on first use.
  const PartialVariances& input_shares(const Execution& execution) const;

 private:
  // Of an output of a plain model, its group and place. Of a mixed model's, its field and place;
  // or -1 and its latent function.
  std::pair<Index, Index> place_of(Index output) const;

  Problem problem_;
  std::shared_ptr<const Model> latent_;
  std::shared_ptr<const Model> base_;
  std::shared_ptr<const Mixing> mixing_;
  bool view_ = false;
  std::vector<std::pair<Index, Index>> places_;
  std::vector<Group> groups_;
  std::vector<FunctionPart> mean_parts_;
  Function mean_function_;
  Function fitted_mean_;
  std::vector<Warp> warps_;
  Vector centres_;  // The circular means, if any output is periodic.
  mutable std::once_flag scatter_once_;
  mutable std::shared_ptr<const Scatter> scatter_;
  mutable std::mutex mutex_;
  mutable std::optional<PartialVariances> input_shares_;
};

/// From what was learned earlier, with the groups in the same order.
std::vector<Group> condition_groups(const Problem& problem, std::vector<GroupState> states,
                                    const Execution& execution);

/// A plain model, as below.
std::shared_ptr<const Model> build_plain_model(Problem problem, const Model* before,
                                               const Execution& execution);

/// Learns and conditions. With `before`, a model of the first runs, its hyperparameters are held.
std::shared_ptr<const Model> build_model(Problem problem, const Model* before,
                                         const Execution& execution);

}  // namespace bayeschaos
