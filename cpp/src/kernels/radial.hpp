// A covariance that is a function of the distance r between points, in units of a length for each
// input. It is between values and first derivatives, and leaves zeros for other rows.
#pragma once

#include <array>
#include <vector>

#include "bayeschaos/basis.hpp"
#include "rows/rows.hpp"

namespace bayeschaos {

/// As in Bumps.
struct Radial {
  std::vector<Index> inputs;
  Vector lengths;
  std::array<double, 3> weights;

  /// At these rows of all the inputs' standard variables.
  Bumps about(const Matrix& t) const {
    return {inputs, t(Eigen::indexing::all, inputs), lengths, weights};
  }
};

/// (points, rows) With the values at standard variables t.
Matrix radial_cross_covariance(const Radial& shape, double variance, const Matrix& t,
                               const Rows& rows);

/// A workspace, which refers to its rows.
class RadialCovariance {
 public:
  explicit RadialCovariance(const Rows& rows) : rows_(rows) {}

  /// Fills the lower triangle, and leaves the upper finite.
  void evaluate(const Radial& shape, double variance, Matrix& out);
  /// Of sum(adjoint * the last covariance) in the logarithms of the lengths, for an adjoint that is
  /// zero above the diagonal.
  Vector gradient(const Matrix& adjoint) const;

 private:
  /// Calls visit(row, column, order, factor, same) for each entry of the lower triangle; see
  /// radial.cpp.
  template <class Visit>
  void for_each_entry(const Visit& visit) const;

  const Rows& rows_;
  std::vector<Index> inputs_;
  Matrix scaled_;      // (points, all inputs) In units of the lengths.
  Vector precisions_;  // (all inputs) One over the lengths.
  /// (points, points) The covariance, and each next one is -2 times its derivative in r^2.
  std::array<Matrix, 4> profile_;
};

}  // namespace bayeschaos
