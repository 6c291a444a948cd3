// What the user gave, checked, and the distinct runs in it.
#pragma once

#include <vector>

#include "bayeschaos/fit.hpp"
#include "inference/evidence.hpp"

namespace bayeschaos {

struct Study {
  static constexpr Index max_runs = 20'000;
  static constexpr Index max_design_entries = 50'000'000;

  /// Throws std::invalid_argument, or RowError, on anything that cannot be fitted.
  Study(Inputs inputs, Points x, Matrix y, FitOptions options);
  /// With more runs. Errors count rows from the first new one.
  Study extended(const PointsRef& more_x, const Matrix& more_y, const Matrix& more_noise) const;

  double noise_variance(Index row, Index output) const;

  Inputs inputs;
  Points x;
  Matrix y;
  FitOptions options;
  std::optional<Basis> basis;
};

/// The runs of some outputs, with failures left out and repeats merged, in physical units.
struct MergedRuns {
  MergedRuns(const Study& study, const std::vector<Index>& outputs);

  Sites sites;
  /// (rows) Negative for a failed run.
  std::vector<Index> site_of_row;
  /// (outputs) Whether the runs are exact and differ by no more than rounding.
  std::vector<bool> constant;
  /// Whether exact runs at one point differ by more than rounding.
  bool repeats_disagree = false;
  bool learns_noise = false;
};

}  // namespace bayeschaos
