// From a cheaper simulator's posterior, or the user's prior, to a belief about one output.
#pragma once

#include <memory>

#include "fusion/facts.hpp"
#include "posterior/study.hpp"

namespace bayeschaos {

/// Null if the study has neither. Throws std::invalid_argument if the cheaper simulator does not
/// suit the study's inputs or outputs.
std::shared_ptr<const Inherited> inherit(const Study& study, Index output,
                                         const Execution& execution);

}  // namespace bayeschaos
