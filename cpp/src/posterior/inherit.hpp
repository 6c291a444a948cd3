// From a cheaper simulator's posterior, or the user's prior, to a belief about one output.
#pragma once

#include "infer/training.hpp"

namespace bayeschaos {

/// It refers to the problem, and makes each belief once. That throws std::invalid_argument if the
/// cheaper simulator does not suit the problem's inputs or outputs.
Inheritance inheritance_of(const Problem& problem, const Execution& execution);

/// Whether an output has a counterpart in a cheaper simulator.
bool inherits(const Problem& problem, Index output);
Index matching_output(const Problem& problem, const Posterior& cheaper, Index output);

}  // namespace bayeschaos
