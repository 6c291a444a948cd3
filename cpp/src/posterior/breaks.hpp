// Where the boundaries between a group's regimes lie, for a reader.
#pragma once

#include "posterior/group.hpp"

namespace bayeschaos {

std::vector<Break> breaks_of(const Group& group);

}  // namespace bayeschaos
