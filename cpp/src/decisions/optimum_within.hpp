// The optimum of a target that has limits.
#pragma once

#include "bayeschaos/optimum.hpp"

namespace bayeschaos {

Optimum optimum_within(const Posterior& posterior, const Target& target, Index output,
                       const Execution& execution);

}  // namespace bayeschaos
