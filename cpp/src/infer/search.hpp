// The search among structures. Each step adds or changes one part, finds the mode again, and keeps
// the change if the energy falls by more than the part is charged. A structure that comes close to
// the best stays as its rival.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// From a default structure: its modes, and those with each part that the options allow and the
/// evidence calls for.
Candidate search(const Structure& start, const Learner& learner);

}  // namespace bayeschaos
