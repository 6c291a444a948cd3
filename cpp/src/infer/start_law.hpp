// Where tempering starts: the standard normal prior, mixed with normal laws about likely points.
//
// A mode that is narrow beside a broad plateau has almost no mass until the last steps, and would
// be lost on the way from the prior alone.
#pragma once

#include "support/random.hpp"

namespace bayeschaos {

class StartLaw {
 public:
  /// The prior alone.
  explicit StartLaw(Index dimension)
      : centres_(Matrix::Zero(1, dimension)), widths_(Matrix::Ones(1, dimension)) {}
  /// `likely` has a row for each point, in the leading coordinates.
  StartLaw(Index dimension, const Matrix& likely);

  Matrix draw(Index count, Random& random) const;
  /// (points) The logarithm of its density over the prior's.
  Vector log_ratio(const Matrix& z) const;

 private:
  // A row for each part. The first is the prior, which has half the weight if there are others.
  Matrix centres_;
  Matrix widths_;
};

}  // namespace bayeschaos
