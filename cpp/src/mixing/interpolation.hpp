// From values at some positions to those at others.
//
// Along one axis it is by a spline. In space it is by a quadratic that is fitted to the nearest
// positions, with weights that make it meet each of them.
#pragma once

#include "mixing/field.hpp"

namespace bayeschaos {

class Interpolation {
 public:
  /// Both are (positions, dimensions).
  Interpolation(const Matrix& from, const Matrix& to);

  /// (to, columns) From (from, columns).
  Matrix operator()(const Matrix& values) const;
  /// Of a field whose outputs lie at the first positions. The new ones are counted from 0, and
  /// their rest has the error of interpolating.
  Field operator()(const Field& field) const;

 private:
  // About that error, as the difference from polynomials of degree five, or in space, from planes.
  Matrix errors(const Matrix& values) const;

  Matrix to_;
  // Along an axis, the distinct positions in rising order.
  std::vector<Index> order_;
  Vector nodes_;
  // In space, each one's neighbours and their weights.
  std::vector<std::vector<Index>> neighbours_;
  std::vector<Vector> weights_;
  std::vector<Vector> plane_weights_;
};

}  // namespace bayeschaos
