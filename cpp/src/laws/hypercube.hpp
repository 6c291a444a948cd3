#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// (count, dimension) A Latin hypercube in the unit cube. Up to 1,000 points, entries are swapped
/// within columns to lower the centred discrepancy, while their distances from the centre stay
/// varied.
Points latin_hypercube(Index count, Index dimension, Seed seed);

}  // namespace bayeschaos
