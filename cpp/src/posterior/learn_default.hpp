// The default fit of a plain group: the form that its evidence prefers, and draws under that.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

/// How many draws to keep.
Index member_count(const Study& study, const Sites& sites);

/// Sets the state's warp, offsets and units too. The study has no Gaussian prior of the user's.
Learned learn_default(const Study& study, const MergedRuns& runs, GroupState& state,
                      const Learner& learner);

/// How many points the inputs can take together; infinite if one is continuous.
double possible_points(const Inputs& inputs);

}  // namespace bayeschaos
