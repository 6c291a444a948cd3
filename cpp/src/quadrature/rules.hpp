#pragma once

#include "bayeschaos/quadrature.hpp"

namespace bayeschaos::quadrature {

/// `rule`, with the nodes in the law's standard variable.
Rule standard_rule(const Law& law, Family family, int size);

/// A standard node in physical units; rounding never takes it out of the support or off an atom.
double physical_node(const Law& law, double t);

/// (size, size) From values at standard nodes to the coefficients of their interpolant.
Matrix interpolation(const Law& law, const Vector& nodes);

}  // namespace bayeschaos::quadrature
