// Principal components of runs.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

struct Components {
  /// Of (runs, columns) values with a mean of 0, each column times its weight. It keeps `most` at
  /// most, and none once all that is left has a variance below `negligible`.
  Components(const Matrix& centred, const Vector& weights, Index most, double negligible = 0);

  Matrix scores;     ///< (runs, components) Orthogonal, and each with a mean square of 1.
  Vector variances;  ///< (components) Falling.
  double left = 0;   ///< The variance of those that are not kept.
};

}  // namespace bayeschaos
