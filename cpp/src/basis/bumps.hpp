// The functions of a basis that are local: see Bumps in bayeschaos/basis.hpp.
#pragma once

#include "basis/factors.hpp"

namespace bayeschaos {

/// One over the squared width of each of a bump's three Gaussians, in units of its lengths.
constexpr std::array<double, 3> bump_precisions{1, 4, 16};

/// (points, centres) For points in the bumps' own coordinates.
Matrix bump_values(const Bumps& bumps, const Matrix& t);
/// (centres, centres) An upper triangular r with r r' the inverse of the bumps' values at their
/// centres, so that bumps * r r' * values interpolates those values.
Matrix interpolation_root(const Bumps& bumps);
/// (centres, columns) Small coefficients that have these values at the centres, but for a mean
/// square of `negligible`. Those that meet them exactly may be so large that their sum is noisy.
Matrix approximate(const Bumps& bumps, const Matrix& values, double negligible);

/// Bumps, ready to be evaluated from a table of Factors, whose first degree holds the coordinate.
class BumpPlan {
 public:
  BumpPlan(const Bumps& bumps, const Factors& factors);

  Index size() const { return centres_.rows(); }
  /// Fills `out`, (points, centres), from as many rows of the table.
  void fill(const Matrix& table, const dense::MatrixRef& out) const;
  /// Their weighted sum at one row of the table, whose derivatives are `slopes`. It adds to the
  /// gradient in each coordinate, unless that is null, and allocates nothing.
  double at(const double* coefficients, const double* values, const double* slopes,
            double* gradient) const;

 private:
  std::vector<Index> coordinates_;
  std::vector<int> columns_;
  std::array<double, 3> weights_;
  Vector scales_;   // From the table's columns to units of the lengths.
  Matrix centres_;  // In those units.
};

}  // namespace bayeschaos
