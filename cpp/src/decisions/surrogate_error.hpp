// The covariance of a surrogate's errors in the measured outputs, in their own units.
//
// A fit's covariance has one shape everywhere, and real errors do not: an output is furthest off
// where it is active. With many outputs, taking that shape at its word draws a calibration to the
// nearest run. So unless the prior is the user's, the shape that nearby runs show when they are
// left out is added to it, and each variance grows by a share that no other output has.
#pragma once

#include <vector>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

class SurrogateError {
 public:
  /// `measured` has a value for each of these outputs. If `exact`, there is no error.
  SurrogateError(Posterior posterior, std::vector<Index> outputs, Vector measured, bool exact);

  struct Misses {
    Points residuals;   ///< (points, outputs) Measured less predicted.
    Points covariance;  ///< (points * outputs, outputs)
    /// The same, were the runs at their usual distance. Empty unless it is widened.
    Points usual;
  };
  Misses at(const Points& x) const;
  /// Whether the covariance is widened in that way.
  bool widened() const { return left_out_.size() > 0; }

 private:
  Matrix local_shapes(const Points& x) const;

  Posterior posterior_;
  std::vector<Index> outputs_;
  Vector measured_;
  bool exact_;
  std::vector<Warp> warps_;
  Matrix usual_;     // The fit's covariance, averaged over the inputs.
  Matrix runs_;      // In the standard variables.
  Matrix left_out_;  // (runs, outputs) In standard deviations.
};

}  // namespace bayeschaos
