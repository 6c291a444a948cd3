// What the user gave, checked.
#pragma once

#include <optional>

#include "bayeschaos/fit.hpp"

namespace bayeschaos {

struct Problem {
  static constexpr Index max_runs = 200'000;
  static constexpr Index max_values = 20'000'000;
  static constexpr Index max_outputs = 200'000;
  /// More outputs than this may be a field, although none was declared.
  static constexpr Index few_outputs = 16;
  /// The most that are each fitted alone.
  static constexpr Index max_apart = 200;
  static constexpr Index max_design_entries = 50'000'000;

  /// Throws std::invalid_argument, or RowError, on anything that cannot be fitted.
  Problem(Inputs inputs, Points x, Matrix y, FitOptions options);
  /// With more runs, under laws that admit the old ones. Errors count rows from the first new one.
  Problem extended(const Inputs& laws, const PointsRef& more_x, const Matrix& more_y,
                   const Extras& extras) const;

  /// Throws std::invalid_argument unless each of these outputs has a run or an observation.
  void check_has_values(const std::vector<Index>& outputs) const;

  const Output& output(Index k) const;
  bool is_latent(Index k) const { return !latent_groups.empty() && k >= latent_groups[0][0]; }
  const Matrix& given_y() const { return wrapped.size() > 0 ? wrapped : y; }
  double noise_variance(Index row, Index output) const;
  /// Whether anything is known beyond the runs themselves.
  bool fused() const;
  /// Whether outputs may share one covariance of the runs.
  bool may_share() const;
  Index periodic_outputs() const;
  /// Whether the prior leaves the outputs' scale open.
  bool may_warp() const;
  /// Whether the prior is all given: a Gaussian one, or a cheaper simulator with no discrepancy.
  bool prior_is_given() const;
  /// Whether the fit may add parts of its own choice to the default spectrum.
  bool prior_is_free() const;
  /// How many points the inputs can take together; infinite if one is continuous.
  double possible_points() const;

  Inputs inputs;
  Points x;
  /// A periodic output has whole periods added, so that it is continuous.
  Matrix y;
  Matrix wrapped;  ///< As it was given, if any output is periodic.
  FitOptions options;
  /// Empty under a ridge, whose terms are not in the inputs.
  std::optional<Basis> basis;
  /// If its last outputs are the latent functions of fields, their groups. A latent function has
  /// no bounds to find and no run in doubt, and need not have a cheaper simulator.
  std::vector<std::vector<Index>> latent_groups;
};

/// Of the options that go beyond runs. Throws std::invalid_argument or RowError.
void check_knowledge(const Problem& problem);
void check_gradients(const Points& gradients, Index runs, Index outputs, Index inputs);

}  // namespace bayeschaos
