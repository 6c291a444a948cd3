// The runs of one field, as its form is learned from them.
#pragma once

#include <cmath>
#include <vector>

#include "bayeschaos/types.hpp"
#include "support/order.hpp"

namespace bayeschaos {

struct FieldRuns {
  Index size() const { return y.rows(); }
  /// Whether its outputs lie along one axis.
  bool ordered() const { return positions.size() > 0; }
  /// The outputs at which a run has a value.
  std::vector<Index> known(Index run) const {
    std::vector<Index> columns;
    for (Index k = 0; k < y.cols(); ++k) {
      if (!std::isnan(y(run, k))) columns.push_back(k);
    }
    return columns;
  }
  /// (runs) The root mean square of each one's differences from these, over its cells.
  Vector errors(const Matrix& predicted) const {
    const Eigen::ArrayXXd misses = (y - predicted) * units.cwiseInverse().asDiagonal();
    return (y.array().isNaN().select(0, misses).square().rowwise().sum() /
            (!y.array().isNaN()).cast<double>().rowwise().sum())
        .sqrt();
  }
  FieldRuns part(const std::vector<Index>& runs, const std::vector<Index>& outputs) const {
    return {t(runs, Eigen::indexing::all), y(runs, outputs),
            ordered() ? Vector(positions(outputs)) : Vector(), units(outputs)};
  }

  Matrix t;          ///< (runs, inputs) In the standard variables.
  Matrix y;          ///< (runs, outputs) NaN in a gap. Every run has a value.
  Vector positions;  ///< (outputs) Rising strictly, or empty.
  /// (outputs) What each one's errors are measured in. They are equal for one quantity.
  Vector units;
};

}  // namespace bayeschaos
