// Prior variances for every term at once, with no list of terms.
//
// A term of one input i has variance main[i] * factor; a term of several has variance
// interaction * (the product of its factors). The constant has none.
#pragma once

#include <vector>

#include "basis/factors.hpp"

namespace bayeschaos {

struct Spectrum {
  FactorLayout layout = FactorLayout(std::vector<int>());
  Vector factor;  ///< (layout.size)
  Vector main;    ///< (inputs)
  double interaction = 1;

  /// (inputs) The sum of each input's factors.
  Vector masses() const;
  /// The variance of all terms.
  double total() const;
  /// (inputs) The variance of all the terms that have at least this degree in each input.
  Vector variances_from(int degree) const;
  /// With all those variances multiplied.
  Spectrum scaled(double by) const { return {layout, factor, by * main, by * interaction}; }
  Vector variances(const IndexSet& terms) const;
  /// Every term of one input, and up to `count` interactions of variance above `least`.
  IndexSet leading_terms(Index count, double least) const;
};

/// In the logarithms of a spectrum's numbers, flat: factors, then main, then interaction.
using SpectrumGradient = Vector;

/// From a gradient in the logarithms of the listed terms' variances.
SpectrumGradient spectrum_gradient(const FactorLayout& layout, const IndexSet& terms,
                                   const Vector& by_log_variance);

/// The sum of every product of two or more of the masses.
double interaction_mass(const Vector& masses);
/// For each mass, the sum of those products that hold it.
Vector interaction_mass_with_each(const Vector& masses);

}  // namespace bayeschaos
