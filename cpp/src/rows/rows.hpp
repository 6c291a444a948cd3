// Rows: linear functionals of an output, such as those that were observed. Values and first
// derivatives at points are kept apart from the others, since kernels have fast formulas for them.
#pragma once

#include <memory>
#include <vector>

#include "basis/coordinates.hpp"
#include "bayeschaos/functional.hpp"

namespace bayeschaos {

struct InheritedRows;

struct Rows {
  /// In place of the input that a row is the derivative in.
  static constexpr Index value = -1;
  static constexpr Index other = -2;

  /// The values at these points.
  Rows(Inputs given, Points points);

  /// The derivative in one input's standard variable, at one of the points.
  void add_slope(Index at, Index in);
  void add(Functional functional);
  void append(const Rows& more);

  Index size() const { return static_cast<Index>(input.size()); }
  /// Then row k is the value at point k.
  bool values_only() const { return size() == x.rows(); }
  /// How many products of one action on each input they are sums of, at the least.
  Index parts() const;
  Functional functional(Index row) const;

  /// (rows, basis.size) Each row of each function.
  Matrix design(const Basis& basis, const Execution& execution = {1}) const;
  /// (rows, columns) Each row of the functions with these coefficients.
  Matrix of(const Basis& basis, const Matrix& coefficients) const;
  /// (rows) Each row of the constant 1.
  Vector level() const;
  /// (rows) The variance of each for a quick remainder of variance 1.
  Vector roughness() const;

  Inputs inputs;
  Points x;
  Matrix t;  ///< The standard variables of x.
  /// (rows) Each one's place among the points, or else among the others.
  std::vector<Index> place;
  std::vector<Index> input;
  std::vector<Functional> others;
  /// What a cheaper simulator, or the user's prior, says of them. May be null.
  std::shared_ptr<const InheritedRows> inherited;
};

}  // namespace bayeschaos
