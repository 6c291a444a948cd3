// The directions along which a polynomial varies, in the inputs' standard variables.
#pragma once

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

/// (inputs, inputs) The mean over the points of gradient * gradient'.
Matrix gradient_moments(const Polynomial& polynomial, const Points& x);

/// (inputs, count) Its leading eigenvectors over the inputs' law.
Matrix leading_directions(const Polynomial& polynomial, Index count);

}  // namespace bayeschaos
