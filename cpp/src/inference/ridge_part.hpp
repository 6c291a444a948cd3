// A function of a few weighted sums of the inputs' standard variables, which the default prior adds
// to its terms in the inputs themselves where the evidence calls for it.
#pragma once

#include "inference/spectrum.hpp"

namespace bayeschaos {

struct RidgePart {
  static constexpr Index max_directions = 2;

  /// Of the normal law that its polynomials are orthonormal under. The sums have 1, and wider
  /// polynomials grow less in their tails.
  static constexpr double width = 1.8;

  Matrix directions;  ///< (inputs, directions) Each of length 1.
  Spectrum spectrum;  ///< Over the directions. It has no constant term.
};

/// (points, inputs)
Matrix standard_variables(const Inputs& inputs, const PointsRef& x);

/// (points, layout.size) The Hermite polynomials of each column of `sums`, or their derivatives.
Matrix ridge_table(const FactorLayout& layout, const Matrix& sums, bool derivatives = false);

}  // namespace bayeschaos
