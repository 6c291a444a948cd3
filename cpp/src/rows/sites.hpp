// Sites: the distinct points of the runs, with repeats merged into their mean.
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"

namespace bayeschaos {

/// The runs that share a point with another, if noise is learned. They show the noise alone. For
/// one output, a row stands for all the runs of a site, by the root of their sum of squares.
struct PureError {
  Matrix deviations;  ///< (runs, outputs) From their site's mean.
  Matrix means;       ///< (runs, outputs) That mean.
  Matrix places;      ///< See noise_places.
  Vector freedom;     ///< (runs) Each one's share of the degrees of freedom.
};

struct Sites {
  Points x;
  Matrix y;               ///< (sites, outputs)
  Vector known_variance;  ///< (sites) Of the mean.
  Vector repeats;         ///< (sites) How many runs each stands for.
  Matrix places;          ///< See noise_places; no columns unless noise is learned.
  PureError pure_error;
  /// (sites, inputs) One output's gradients in the standard variables, or empty. NaN if not given.
  Matrix slopes = {};
  /// (sites) -1 at the lower bound of one output, 1 at its upper, and otherwise 0.
  Vector censored = {};

  Index size() const { return x.rows(); }
  /// The sites, and the repeats that show noise.
  double observations() const { return static_cast<double>(size()) + pure_error.freedom.sum(); }
  Index slope_count() const { return (!slopes.array().isNaN()).count(); }
  Sites subset(const std::vector<Index>& chosen) const;
  /// An order that does not depend on that of the runs.
  std::vector<Index> sorted_order() const;
};

/// (points, 2 * inputs) What learned noise may depend on: the first two Legendre polynomials of
/// each input's cumulative probability. Being bounded, they cannot make it explode in a tail.
Matrix noise_places(const Inputs& inputs, const PointsRef& x);

}  // namespace bayeschaos
