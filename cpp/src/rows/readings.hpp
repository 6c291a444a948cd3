// Linear functionals of an output y that is fitted on another scale z, where they are not linear.
// Averages become sums over a lattice, and derivatives follow by Faa di Bruno's formula.
#pragma once

#include <vector>

#include "bayeschaos/functional.hpp"
#include "bayeschaos/warp.hpp"
#include "quadrature/lattice.hpp"

namespace bayeschaos {

/// The number of derivatives that it takes.
int total_order(const Functional::Part& part);

class Readings {
 public:
  static constexpr int max_order = 4;

  /// The lattice is shifted at random.
  Readings(const Inputs& inputs, const std::vector<Functional>& functionals, const Lattice& lattice,
           Random& random);

  /// The values and derivatives of z that are needed.
  const std::vector<Functional>& rows() const { return rows_; }
  /// (functionals) From those rows of z.
  Vector of(const Warp& warp, const Vector& z) const;

  /// The derivative of the functionals in each row, and which functional that row belongs to.
  struct Slopes {
    Vector weights;
    std::vector<Index> owners;
  };
  Slopes slopes(const Warp& warp, Vector z) const;

 private:
  // A derivative at a point needs z's in every subset of its inputs: 2^order rows, from `first`.
  struct Reading {
    Index functional;
    double weight;
    Index first;
    unsigned all;  // The bits of the whole set.

    double of(const Warp& warp, const Vector& z) const;
  };

  void add(Index functional, const Functional::Part& part, Index nodes, Vector x,
           const Vector& normals);

  Index size_;
  std::vector<Reading> readings_;
  std::vector<Functional> rows_;
};

}  // namespace bayeschaos
