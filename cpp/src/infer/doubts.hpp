// The search for runs that are in the heavy tail of the noise; see noise/heavy_tail.hpp.
#pragma once

#include <vector>

#include "infer/search.hpp"

namespace bayeschaos {

/// Sets of the problem's rows whose values lie far from all others, or alone have another sign.
std::vector<std::vector<Index>> far_runs(const Subject& subject);

/// With the runs doubted that the evidence prefers so. `start` gives the default structure for some
/// training sets.
void try_doubts(
    Candidate& best,
    const std::function<Structure(const std::vector<std::shared_ptr<const Training>>&)>& start,
    const Learner& learner);

}  // namespace bayeschaos
