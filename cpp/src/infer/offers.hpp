// The kernels that ask for a share of a default fit: see kernels/kinds.hpp.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// They take the place of the white remainder, each with a weight that may vanish. The white one
/// stays only for runs that scatter, which no smooth function explains.
void add_offers(Candidate& best, const Learner& learner);

}  // namespace bayeschaos
