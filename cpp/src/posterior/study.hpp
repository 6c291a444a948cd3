// What the user gave, checked.
#pragma once

#include <optional>

#include "bayeschaos/fit.hpp"

namespace bayeschaos {

struct Study {
  static constexpr Index max_runs = 200'000;
  static constexpr Index max_values = 20'000'000;
  static constexpr Index max_outputs = 20'000;
  static constexpr Index max_design_entries = 50'000'000;

  /// Throws std::invalid_argument, or RowError, on anything that cannot be fitted.
  Study(Inputs inputs, Points x, Matrix y, FitOptions options);
  /// With more runs. Errors count rows from the first new one.
  Study extended(const PointsRef& more_x, const Matrix& more_y, const Extras& extras) const;

  double noise_variance(Index row, Index output) const;
  /// Whether anything is known beyond the runs themselves.
  bool fused() const;
  /// Whether nothing in it is stated on the output's own scale.
  bool may_warp() const;

  Inputs inputs;
  Points x;
  Matrix y;
  FitOptions options;
  /// Empty under a ridge, whose terms are not in the inputs.
  std::optional<Basis> basis;
  /// The cheaper simulator with no warp, if it has one. An output with none inherits from this.
  std::optional<Posterior> untransformed_cheaper;
};

/// Of the options that go beyond runs. Throws std::invalid_argument or RowError.
void check_knowledge(const Study& study);
void check_gradients(const Points& gradients, Index runs, Index outputs, Index inputs);

}  // namespace bayeschaos
