// Runs that crowd together, as an optimiser's do. Each is predicted by its neighbours far better
// than any new point is, so a check must leave them out together.
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"

namespace bayeschaos {

/// (points) For each, the place of a point that stands for its cluster; mostly its own.
std::vector<Index> clusters_of(const Inputs& inputs, const PointsRef& x);

}  // namespace bayeschaos
