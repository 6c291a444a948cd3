// The search for a warp of the outputs.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// A warp of each kind is tried, on every group that it suits. The powers are the likelier.
std::optional<Candidate> best_warp(const Structure& plain, const Learner& learner);

/// The same warp, but straight from somewhere among the runs on. Many outputs level off on one side
/// and grow steadily on the other, where a logarithm would magnify every error.
std::optional<Candidate> with_knee(const Candidate& warped, const Learner& learner);

}  // namespace bayeschaos
