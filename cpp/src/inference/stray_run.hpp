// A few runs that the others give no reason to expect.
//
// They may have diverged, or be all that shows of real spikes. The runs cannot tell, so the
// posterior holds both.
#pragma once

#include <vector>

#include "inference/search.hpp"
#include "inference/sites.hpp"

namespace bayeschaos {

struct Stray {
  Index site;
  double expected;  ///< What the others predict there.
};

/// Among one output's sites, in physical units.
std::vector<Stray> stray_runs(const Inputs& inputs, const Sites& sites, const Learner& learner);

/// Those below `size` that are not among these.
std::vector<Index> other_sites(Index size, const std::vector<Index>& sites);

/// To draws that were learned without the sites. One in three takes such spikes as real, at the
/// rate that they had among `runs`. The `heights` are standardised.
void add_doubt(std::vector<Hyperparameters>& draws, const std::vector<Index>& sites,
               const Vector& heights, Index runs);

}  // namespace bayeschaos
