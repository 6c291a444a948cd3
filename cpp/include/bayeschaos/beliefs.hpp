// What may be known of a simulator before it is run. Each is a prior on the coefficients.
#pragma once

#include <optional>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// A cheaper simulator: this one is scale * cheaper + discrepancy. Outputs are matched by name,
/// unless each has only one.
struct Cheaper {
  Posterior posterior;
  /// Inferred, unless it is given.
  std::optional<double> scale = std::nullopt;
  /// Without one the two are taken to be the same simulator, and the scale is 1.
  bool discrepancy = true;
  /// (inputs, the cheaper one's inputs) Its inputs are x * subspace, in physical units. If this is
  /// empty they are matched by name.
  Matrix subspace = {};
};

/// A covariance that is a product over inputs, of their distance in the standard variable over a
/// length that is learned.
struct Smoothness {
  /// The numbers are part of the file format.
  enum class Kind : std::uint8_t {
    squared_exponential = 0,
    matern_1_2 = 1,
    matern_3_2 = 2,
    matern_5_2 = 3
  };

  Kind kind = Kind::squared_exponential;
  /// (inputs, or empty) In physical units: 0 if the output is not periodic in that input, and NaN
  /// if the period is to be learned.
  Vector periods = {};
};

/// The output varies only along a few directions in the inputs' standard variables. Whatever else
/// it does is remainder.
struct Ridge {
  static constexpr Index max_directions = 6;

  /// (inputs, directions) Of any length.
  Matrix directions;
  /// Or else how many to learn.
  Index learned = 0;

  Index size() const { return learned + directions.cols(); }
};

}  // namespace bayeschaos
