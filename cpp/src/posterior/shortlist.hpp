// Choosing a Shortlist: the members that best give the mixture's variance at some test points, by
// least squares with no negative weight.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

/// A fit's own. It is empty if no few members give the standard deviation about as well as the
/// sampler knows it.
std::optional<Shortlist> shortlist_of(const Group& group, const FunctionPart& predictor,
                                      const Execution& execution);

/// The closest that has the variances of at most `most` members. Others may give their gaps alone,
/// which need only their means.
Shortlist closest_list(const Group& group, const FunctionPart& predictor, Index most,
                       const Execution& execution);

}  // namespace bayeschaos
