// From a cheaper simulator's posterior, or the user's prior, to a belief about one output.
#pragma once

#include <memory>

#include "fusion/facts.hpp"
#include "posterior/study.hpp"

namespace bayeschaos {

/// An output with a warp inherits on the cheaper simulator's own scale, and any other on none.
/// Null if the study has neither. Throws std::invalid_argument if the cheaper simulator does not
/// suit the study's inputs or outputs.
std::shared_ptr<const Inherited> inherit(const Study& study, Index output, bool warped,
                                         const Execution& execution);

/// The fit of the cheaper simulator that such an output inherits from, and its output there.
const Posterior& cheaper_for(const Study& study, bool warped);
Index matching_output(const Study& study, const Posterior& cheaper, Index output);

/// The identity, if there is no cheaper simulator.
Warp warp_of_cheaper(const Study& study, Index output);

}  // namespace bayeschaos
