// A differential equation with no runs.
//
// Its solution is taken to be a polynomial, with no remainder to absorb a boundary condition. Spare
// degrees could meet it at its points and break it between them, so there are only as many as it
// needs.
#pragma once

#include "posterior/fused_output.hpp"

namespace bayeschaos {

/// Solves it under a fixed prior. Gives the state that solution's offset and unit, which no
/// observation need show, and returns a degree that is enough.
int pilot_solution(const Inputs& inputs, const FusedOutput& output, GroupState& state,
                   const Execution& execution);

/// Throws std::invalid_argument if the mean of such a fit misses an exact observation, or does not
/// follow the equation between its points.
void check_equation(const Study& study, const Group& group, const FunctionPart& mean,
                    const Execution& execution);

}  // namespace bayeschaos
