// The posterior holds the best structure and its rivals, each by its weight, exp(-energy).
#pragma once

#include "infer/learn.hpp"

namespace bayeschaos {

/// The structures that are worth sampling, each with its share of so many draws.
std::vector<std::pair<const Candidate*, Index>> shares_of_draws(const Candidate& best, Index draws);

/// The draws of them all, interleaved, so that any evenly spaced few are a fair sample.
GroupState mixture_of(std::vector<GroupState> states);

}  // namespace bayeschaos
