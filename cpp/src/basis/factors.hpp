// The non-constant polynomials of each input, side by side: the table that both a basis and the
// product kernel are built from.
#pragma once

#include <vector>

#include "basis/coordinates.hpp"
#include "support/dense.hpp"

namespace bayeschaos {

/// Where each input's degrees 1 ... top lie in one flat list.
class FactorLayout {
 public:
  explicit FactorLayout(const std::vector<int>& top_degrees);

  Index inputs() const { return static_cast<Index>(offsets_.size()) - 1; }
  int size() const { return offsets_.back(); }
  int first(Index input) const { return offsets_[input]; }
  int top(Index input) const { return offsets_[input + 1] - offsets_[input]; }
  int position(Factor factor) const { return offsets_[factor.input] + factor.degree - 1; }
  const int* offsets() const { return offsets_.data(); }
  std::vector<int> top_degrees() const;

 private:
  std::vector<int> offsets_{0};
};

class Factors {
 public:
  Factors(Inputs inputs, FactorLayout layout, std::vector<Combination> combinations = {});

  const Inputs& inputs() const { return coordinates_.inputs; }
  const Coordinates& coordinates() const { return coordinates_; }
  const FactorLayout& layout() const { return layout_; }

  /// Fills `table`, (count, layout.size), from as many rows of x starting at `first`.
  void tabulate(const PointsRef& x, Index first, dense::MatrixRef table) const;
  Matrix tabulate(const PointsRef& x) const;
  /// One row of the table, and its derivatives in each coordinate's own units. `row` is for
  /// messages.
  void differentiate(Index row, const double* x, double* values, double* slopes) const;

 private:
  Coordinates coordinates_;
  FactorLayout layout_;
  std::vector<Recurrence> recurrences_;
  std::vector<Vector> inverse_b_;
};

}  // namespace bayeschaos
