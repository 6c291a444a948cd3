// Selection and sorting that partition without branches, which random values would mispredict.
#pragma once

#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// The values that have these ranks, counted from 0.
Vector at_ranks(Vector values, const std::vector<Index>& ranks);
Vector sorted(Vector values);

}  // namespace bayeschaos
