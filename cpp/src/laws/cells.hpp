// A tabulated density, cut into cells so small that one Gauss rule integrates it, even times a
// polynomial of high degree. That gives its distribution function, quantiles and recurrence.
#pragma once

#include <vector>

#include "laws/shape.hpp"

namespace bayeschaos {

class Cells {
 public:
  /// Throws std::invalid_argument unless the definition is a table of a density.
  explicit Cells(const LawDefinition& definition);

  /// Beyond this the density is negligible, or zero.
  Range extent() const { return {cells_.front().from, cells_.back().to}; }
  /// Normalised.
  double log_density(double x) const;
  Tails tails(double x) const;
  double quantile(Tails wanted) const;
  /// Every cell's nodes and weights.
  Rule atoms() const;

 private:
  struct Cell {
    double from;
    double to;
    Index piece;
    double below = 0;  // The probability of the cells before it,
    double above = 0;  // and of those after.
    double mass = 0;
  };

  void cut(Index piece, const Vector& values, const Vector& grid);
  const Cell& cell_at(double x) const;
  double log_density(const Cell& cell, double x) const;
  Rule rule(const Cell& cell, double from, double to) const;

  Vector breaks_;
  Matrix coefficients_;
  std::vector<Cell> cells_;
};

}  // namespace bayeschaos
