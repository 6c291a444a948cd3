// A fit's polynomials serve only the range of the laws that they are for. So where runs, or other
// laws, reach beyond that, the fit is made under laws that cover them, and shown under the user's.
#pragma once

#include "posterior/model.hpp"

namespace bayeschaos {

/// The laws to fit these runs under. A run may lie outside a bounded law by up to its range.
Inputs covering(const Inputs& inputs, const PointsRef& x, const Matrix& y,
                const FitOptions& options);

/// The same model, with these laws for its statistics.
std::shared_ptr<const Model> shown_under(std::shared_ptr<const Model> model, const Inputs& laws);

/// The problem of a view of a model, whose runs need not lie within its laws.
Problem view_problem(const Model& model, Matrix y, FitOptions options);

}  // namespace bayeschaos
