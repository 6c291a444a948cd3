// Where to stop trusting polynomials beyond the runs.
//
// Terms of high degree can fit the runs closely and still explode just past the last one. Where
// that would swamp the output's statistics, the function is held level from the point at which its
// error bar outgrows its trend.
#pragma once

#include <vector>

#include "inference/sites.hpp"

namespace bayeschaos {

/// Sets the limits of draws of the default prior, for one standardised output.
void set_limits(const Inputs& inputs, const Sites& sites, std::vector<Hyperparameters>& draws);

/// Whether all the points are within a draw's limits.
bool within_limits(const Inputs& inputs, const Points& x, const Hyperparameters& hyper);

}  // namespace bayeschaos
