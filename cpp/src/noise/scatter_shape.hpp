// The law of a random simulator's residuals, each in units of the scatter's size at its run.
//
// No family is assumed. The probabilities between neighbouring residuals have their posterior under
// the Bayesian bootstrap, and beyond the extremes a tail goes on that may be lighter than a normal
// one or heavier than an exponential one. The law may change along one coordinate: that is cut into
// bands with equally many runs, and each band weighs the runs by how near their bands are.
#pragma once

#include <vector>

#include "support/random.hpp"

namespace bayeschaos {

class ScatterShape {
 public:
  /// The same everywhere.
  explicit ScatterShape(Index runs = 0) : bands_(runs, 0) {}
  /// Along the one of the (runs, any) coordinates that best predicts the residuals of sites that
  /// are left out, if that gains beyond doubt.
  ScatterShape(const Vector& residuals, const Matrix& coordinates, const std::vector<Index>& sites);

  /// The column that it changes along; negative for none.
  Index along() const { return along_; }
  /// (scores, bands) Quantiles at a grid of normal scores: a draw for these weights of the runs, or
  /// without `random` their centre.
  Matrix quantiles(const Vector& residuals, const Vector& shares, Random* random) const;
  /// From those, at a normal score and a value of the coordinate.
  double at(const Matrix& quantiles, double score, double coordinate) const;

 private:
  ScatterShape(Index along, const Vector& coordinate, double width);
  Index band_of(double coordinate) const;
  /// (bands) The weight of each one's runs in this one.
  Vector weights_in(Index band) const;
  /// (runs) The quantile loss of each when its fold of the sites is left out.
  Vector losses(const Vector& residuals, const std::vector<Index>& order,
                const std::vector<Index>& sites) const;

  Index along_ = -1;
  Vector cuts_;  // Between the bands.
  double width_ = 1;
  std::vector<Index> bands_;  // (runs)
};

}  // namespace bayeschaos
