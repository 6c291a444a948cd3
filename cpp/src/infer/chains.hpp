// Draws of one structure's hyperparameters.
#pragma once

#include "bayeschaos/sampler.hpp"
#include "infer/candidate.hpp"

namespace bayeschaos {

/// Two chains from a candidate's modes.
Samples sample_from(const Candidate& candidate, const Learner& learner);

/// At most `count` columns, spread evenly along the chains; or with very few rows, over the
/// amplitudes.
Matrix kept_draws(const Structure& structure, const Matrix& points, Index count);

/// From draws that were learned on some of the runs to draws for many more. Sampling on them all
/// would cost the cube of their number, hundreds of times over. Instead the mode is found again,
/// and the draws keep their departures from it, shrunk.
Structure polish(const Candidate& few, const std::shared_ptr<const Training>& training,
                 Matrix& draws, const Learner& learner);

}  // namespace bayeschaos
