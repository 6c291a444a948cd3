// Outputs that rise and fall together are likely to be alike in structure, and a few dozen runs
// show each one's only roughly. So an output also takes draws of the parts of its near relatives,
// if those predict its own runs about as well as its own draws do.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

/// Conditions again those of these groups that have relatives to borrow from.
void borrow_among(const Problem& problem, const Inheritance& inheritance,
                  std::vector<Group>& groups, const Execution& execution);

}  // namespace bayeschaos
