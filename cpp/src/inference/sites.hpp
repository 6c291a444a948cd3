// Runs as the inference sees them: at distinct points, with repeats merged into their mean.
#pragma once

#include <cmath>
#include <vector>

#include "inference/hyperparameters.hpp"

namespace bayeschaos {

/// The runs that share a point with another, if noise is learned. They show the noise alone.
struct Scatter {
  Matrix deviations;  ///< (runs, outputs) From their site's mean.
  Matrix places;      ///< See noise_places.
  Vector freedom;     ///< (runs) Each one's share of the degrees of freedom.

  /// (runs, outputs) In standard deviations of the noise.
  Matrix whitened(const Hyperparameters& hyper) const;
  double log_determinant(const Hyperparameters& hyper) const;
};

struct Sites {
  Points x;
  Matrix y;               ///< (sites, outputs)
  Vector known_variance;  ///< (sites) Of the mean.
  Vector repeats;         ///< (sites) How many runs each stands for.
  Matrix places;          ///< See noise_places; no columns unless noise is learned.
  Scatter scatter;
  /// (sites, inputs) One output's gradients in the standard variables, or empty. NaN if not given.
  Matrix slopes = {};

  Index size() const { return x.rows(); }
  /// The sites, and the repeats that show noise.
  double observations() const { return static_cast<double>(size()) + scatter.freedom.sum(); }
  Sites subset(const std::vector<Index>& chosen) const;
  /// (outputs, columns) Orthonormal combinations of the outputs that hold all the runs. There are
  /// never more of them than runs.
  Matrix principal_combinations() const;
  /// With each output replaced by a combination of them.
  Sites mixed(const Matrix& combinations) const;
  /// (sites) All the variance that is not shared between sites, in units of the overall scale.
  Vector diagonal(const Hyperparameters& hyper) const;
};

/// (points, 2 * inputs) What learned noise may depend on: the first two Legendre polynomials of
/// each input's cumulative probability. Being bounded, they cannot make it explode in a tail.
Matrix noise_places(const Inputs& inputs, const PointsRef& x);

void sort_sites(Sites& sites);

/// Far below the rounding floor.
inline double canonical(double value) { return std::round(value * 0x1p28) / 0x1p28; }

/// Sorts the sites, and rounds their values. A sampler is chaotic, and
/// this keeps its draws the same whatever the order of the rows or the unit of the output.
void make_canonical(Sites& sites);

}  // namespace bayeschaos
