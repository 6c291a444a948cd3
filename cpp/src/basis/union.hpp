// Several bases of the same inputs, as one.
#pragma once

#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

struct BasisUnion {
  explicit BasisUnion(const std::vector<Basis>& bases);

  /// Only these terms, the constant first, and the combinations that they use.
  Basis subset(const std::vector<Index>& kept) const;
  Basis whole() const { return {inputs, terms, combinations}; }

  Inputs inputs;
  std::vector<Combination> combinations;
  IndexSet terms;
  /// For each basis, where its terms are among all.
  std::vector<std::vector<Index>> places;
};

/// The mean squares of the polynomials in the columns, summed; estimated if there are combinations.
double mean_square(const Basis& basis, const Matrix& coefficients);

}  // namespace bayeschaos
