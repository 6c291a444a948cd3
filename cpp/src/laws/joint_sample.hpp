// A joint law that is a list of points, each as likely as any other.
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"
#include "support/random.hpp"

namespace bayeschaos {

class JointSample {
 public:
  JointSample(const Inputs& margins, Points points);

  /// For (count, 1 or more) standard normal values. The first column gives the rank in `input`, so
  /// rows with the same value there are near each other in that input.
  std::vector<Index> rows_at(Index input, const Matrix& normals) const;
  /// One from each of `count` cells that hold equally many.
  std::vector<Index> spread(Index count, Seed seed) const;

  Points x;
  Matrix scores;  ///< (samples, inputs) The normal scores of their ranks.

 private:
  std::vector<std::vector<Index>> ranked_;  // For each input, the rows by rising value.
};

}  // namespace bayeschaos
