// The directions along which a polynomial varies, in the inputs' standard variables.
#pragma once

#include "bayeschaos/basis.hpp"

namespace bayeschaos {

/// (inputs, inputs) The mean over the points of gradient * gradient', from physical gradients.
Matrix gradient_moments(const Inputs& inputs, const Points& x, Matrix slopes);

/// (inputs, count) Its leading eigenvectors over the inputs' law.
Matrix leading_directions(const Polynomial& polynomial, Index count);

}  // namespace bayeschaos
