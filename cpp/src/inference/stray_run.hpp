// One run that the others give no reason to expect.
//
// It may have diverged, or it may be all that shows of a real spike. The runs cannot tell, so the
// posterior holds both.
#pragma once

#include <optional>
#include <vector>

#include "inference/search.hpp"
#include "inference/sites.hpp"

namespace bayeschaos {

struct Stray {
  Index site;
  double expected;  ///< What the others predict there.
};

/// Among one output's sites, in physical units.
std::optional<Stray> stray_run(const Inputs& inputs, const Sites& sites, const Learner& learner);

/// To draws that were learned without the site. One in three takes such spikes as real, at a rate
/// of about one in `runs`. `height` is standardised.
void add_doubt(std::vector<Hyperparameters>& draws, Index site, double height, Index runs);

}  // namespace bayeschaos
