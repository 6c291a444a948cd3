// The search for inputs in which the output levels off.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// Terms of high degree can fit the runs closely and still explode just past the last one, in an
/// unbounded input. A coordinate that levels off needs lower ones, and they stay bounded.
void try_bends(Candidate& best, std::size_t q, const Learner& learner);

}  // namespace bayeschaos
