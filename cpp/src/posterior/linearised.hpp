// Observations that are not linear in what is fitted, or not products over its coordinates:
// averages and derivatives under a warp or along a ridge.
//
// Each member takes one as linear about its own fit of the other rows, with an average as a sum
// over a lattice of its own. The predictor shows each lattice's error, which is taken out.
#pragma once

#include <vector>

#include "posterior/group.hpp"
#include "rows/readings.hpp"

namespace bayeschaos {

class Linearised {
 public:
  /// `pilot` is the group without those observations, and it refers to that.
  Linearised(const Problem& problem, const Group& pilot, std::vector<Observation> observations,
             const Execution& execution);

  /// Appends the rows for one member.
  void add_to(Given& given, Index member) const;

 private:
  Readings readings_for(Index set) const;

  const Problem& problem_;
  const Group& pilot_;
  std::vector<Observation> observations_;
  std::vector<Functional> functionals_;
  Lattice lattice_;
  Matrix corrections_;  // (observations, sets) For each set's points.
  Vector variances_;    // (observations) Of those.
};

}  // namespace bayeschaos
