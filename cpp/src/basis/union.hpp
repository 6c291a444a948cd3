// Joining bases of the same inputs, and making them smaller.
#pragma once

#include <vector>

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

struct BasisUnion {
  explicit BasisUnion(const std::vector<Basis>& bases);

  Basis basis;
  /// For each basis, where its functions are among all.
  std::vector<std::vector<Index>> places;
};

/// Functions in a basis.
struct Polynomials {
  Basis basis;
  Matrix coefficients;  ///< (size, columns)
};

/// The same functions, with bumps that share their centres replaced by one set. At the centres they
/// change by a mean square of at most `negligible`, summed over the columns, and elsewhere little
/// more.
Polynomials with_bumps_merged(const Polynomials& series, double negligible);

/// The places to keep of functions' coefficients: the constant, and at most `most` terms by falling
/// size, and then bumps.
struct Pruned {
  /// What is dropped may have this mean square, summed over the columns.
  Pruned(const Basis& whole, const Matrix& coefficients, double negligible,
         Index most = IndexSet::max_size);

  Basis basis;
  std::vector<Index> kept;
  double dropped = 0;
};

/// The mean squares of the functions in the columns, summed; estimated unless the basis is
/// orthonormal.
double mean_square(const Basis& basis, const Matrix& coefficients);

}  // namespace bayeschaos
