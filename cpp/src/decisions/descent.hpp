// Keeping some runs near a good one.
//
// In several inputs, expected improvement spends most runs on corners that are merely unknown. So
// two runs in three stay among the best run's nearest neighbours. Once those have closed in on it,
// most go to the best run of another valley instead.
#pragma once

#include <optional>

#include "support/random.hpp"

namespace bayeschaos {

/// In the region's box.
struct Neighbourhood {
  Eigen::RowVectorXd centre;
  double radius;
  double handicap;  ///< How far its run is behind the best. Improvement counts from there.

  Points spread(Index count, Random& random) const;
  /// (points) What it costs to leave it, in the logarithm of the gain.
  Vector wall(const Points& box) const;
};

class Descent {
 public:
  /// Always everywhere.
  Descent() = default;
  /// From the runs, in the box, and the values to be lowered.
  Descent(const Points& runs, const Vector& values);

  /// For the run of this number; empty if it looks everywhere.
  std::optional<Neighbourhood> at(Index turn) const;
  /// Candidates in its neighbourhoods, after these.
  Points with_candidates(Points box, Random& random) const;

 private:
  std::optional<Neighbourhood> best_;
  std::optional<Neighbourhood> rival_;
};

}  // namespace bayeschaos
