// What some rows make of the polynomials in each of a map's coordinates: all that a product kernel
// needs of them.
#pragma once

#include "rows/rows.hpp"
#include "rows/summands.hpp"
#include "transforms/input_map.hpp"

namespace bayeschaos {

/// It refers to the rows. Each is a sum of summands, which are products of one action on each
/// coordinate.
class RowTable {
 public:
  /// `for_gradient` allows map_gradient, and needs rows that are all values or first derivatives.
  RowTable(const Rows& rows, InputMap map, const FactorLayout& layout, bool for_gradient = false);

  /// (summands, layout.size) and (summands, coordinates) As in Summands.
  const Matrix& table() const { return table_; }
  const Matrix& constants() const { return constants_; }

  /// The table that slope_covariance takes; empty if the rows do not suit that.
  const Matrix& of_points() const { return of_points_; }

  const Rows& rows() const { return rows_; }

  /// From a symmetric matrix between summands to one between rows, and its transpose.
  Matrix to_rows(const Matrix& between) const { return direct_ ? between : gather_.both(between); }
  Matrix to_summands(const Matrix& between) const {
    return direct_ ? between : gather_.transposed().both(between);
  }
  /// From a column for each summand to one for each row.
  Matrix columns_to_rows(Matrix m) const { return direct_ ? std::move(m) : gather_.columns(m); }

  /// Of sum(adjoint * to_rows(between)), given its gradient in the table of one side of `between`.
  MapGradient map_gradient(const Matrix& by_table, const Matrix& adjoint,
                           const Matrix& between) const;

 private:
  // The value at a point, or the derivative there in one coordinate.
  struct Summand {
    Index point;
    Index derived;
  };

  void place_summands();
  /// (summands, layout.size) With one more derivative in each block's coordinate than the summand
  /// takes.
  Matrix tabulate(int more) const;
  /// The derivative of a coordinate's sum in an input.
  double weight(Index input, Index k) const {
    return map_.mixes() ? map_.directions(input, k) / map_.width : 1;
  }

  const Rows& rows_;
  InputMap map_;
  FactorLayout layout_;
  InputMap::Values at_;
  std::vector<Matrix> derivatives_;  // (points, layout.size) Of each order from 0.
  std::vector<Summand> summands_;
  Gather gather_;
  bool direct_ = false;  // Whether the summands are the rows.
  Matrix table_;
  Matrix constants_;
  Matrix of_points_;
};

}  // namespace bayeschaos
