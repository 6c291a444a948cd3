// A differential equation with no runs.
//
// Its solution is taken to be a polynomial, with no remainder to absorb a boundary condition. Spare
// degrees could meet it at its points and break it between them, so there are only as many as it
// needs.
#pragma once

#include "transforms/output_scale.hpp"

namespace bayeschaos {

/// Solves it under a fixed prior. Gives the scale that solution's offset and unit, which no
/// observation need show, and returns a degree that is enough.
int pilot_solution(const Data& data, OutputScale& scale);

/// Throws std::invalid_argument if this solution misses an exact observation of the output, or does
/// not follow the equation between its points.
void check_equation(const Problem& problem, Index output, const Polynomial& solution, double unit,
                    const Execution& execution);

}  // namespace bayeschaos
