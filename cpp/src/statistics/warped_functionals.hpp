// Linear functionals of an output that is fitted on another scale, where they are not linear.
#pragma once

#include <vector>

#include "posterior/model.hpp"

namespace bayeschaos {

/// (functionals) The standard deviation of each for what a component's basis leaves out. `design`
/// is theirs in that basis.
Vector rest_spreads(const Component& component, const std::vector<Functional>& functionals,
                    const Matrix& design);

struct WarpedDraws {
  Vector value;  ///< (functionals) Of the posterior median.
  Matrix draws;  ///< (functionals, count)
};

WarpedDraws warped_functionals(const Model& model, Index output,
                               const std::vector<Functional>& functionals, Index count,
                               const Execution& execution);

}  // namespace bayeschaos
