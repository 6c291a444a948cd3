// The saved draws of the hyperparameters.
#pragma once

#include "inference/hyperparameters.hpp"
#include "posterior/merged_runs.hpp"
#include "storage/bytes.hpp"

namespace bayeschaos {

/// Throws std::invalid_argument unless the study can be conditioned with it.
Hyperparameters read_hyperparameters(Reader& in, const Study& study, const MergedRuns& runs);

Range read_range(Reader& in);
IndexSet read_terms(Reader& in, Index inputs);

}  // namespace bayeschaos
