// The bounds of an output: those that were declared, and values at which its runs pile up.
#pragma once

#include "rows/problem.hpp"
#include "rows/sites.hpp"

namespace bayeschaos {

/// Of the declarations, and of the runs against them. Throws std::invalid_argument or RowError.
void check_outputs(const Problem& problem);
void check_bounds(const Problem& problem, const Matrix& y);

/// A warp that has only the bounds. `alone` are the output's sites, unless it is part of a field.
Warp bounds_of(const Problem& problem, Index output, const Sites* alone, bool learns_noise);

/// Marks the sites of one output that lie at a bound, and drops their gradients, which are not
/// those of the function behind it.
void censor(const Problem& problem, const Warp& bounded, Sites& sites);

}  // namespace bayeschaos
