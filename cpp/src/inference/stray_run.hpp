// One run that lies far outside the others, and that they give no reason to expect.
//
// It may have diverged, or it may be all that shows of a real spike. The runs cannot tell, so the
// posterior holds both.
#pragma once

#include <optional>

#include "inference/search.hpp"
#include "inference/sites.hpp"

namespace bayeschaos {

/// Among one output's sites, in physical units.
std::optional<Index> stray_run(const Inputs& inputs, const Sites& sites, const Learner& learner);

}  // namespace bayeschaos
