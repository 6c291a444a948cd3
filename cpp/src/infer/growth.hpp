// Growth with a heavy-tailed input. The polynomials are in its logarithm or its normal score, and
// no few of them follow the input itself far into its tail, where most of a variance may lie.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// `plain` with terms that are linear in those of such inputs that the evidence wants; empty if
/// there are none.
std::optional<Candidate> with_growth(const Candidate& plain, const Learner& learner);

/// Whether its terms of that kind make up a clear part of some run. Ones that only mend a small
/// miss there would yet decide the far tail.
bool grows(const Candidate& candidate);

}  // namespace bayeschaos
