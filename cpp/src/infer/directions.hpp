// The search for a ridge: a chaos kernel in a few weighted sums of the inputs.
#pragma once

#include "infer/candidate.hpp"

namespace bayeschaos {

/// Whether polynomials have room to explode beyond the runs.
bool any_unbounded(const Inputs& inputs);

/// Adds one or two directions to a group, if the evidence calls for them.
void try_directions(Candidate& best, std::size_t q, const Learner& learner);

/// The fit along the user's Ridge whose directions are learned. `guide` is one without it.
Candidate along_learned_ridge(Candidate guide, const Learner& learner);

}  // namespace bayeschaos
