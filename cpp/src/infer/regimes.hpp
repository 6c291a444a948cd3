// Regimes: parts of the inputs' space with a smooth function each, and a jump or a kink between.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// `plain` with one more boundary in group q, within one of the regimes that it has: for each that
/// a first look at the runs, on this scale, finds.
std::vector<Structure> with_boundary(const Structure& plain, std::size_t q,
                                     const OutputScale& scale, const Learner& learner);

}  // namespace bayeschaos
