// The offset and the unit that standardise an output on its own scale. Runs show them best, and
// each other source counts only while there are few of the better ones.
#pragma once

#include "infer/training.hpp"

namespace bayeschaos {

/// For these runs of the subject. A unit is 0 if nothing varies.
OutputScale own_scale(const Subject& subject, const MergedRuns& runs);

}  // namespace bayeschaos
