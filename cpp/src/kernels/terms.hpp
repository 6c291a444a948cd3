// A list of terms, whose coefficients are independent.
#pragma once

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// That of the constant: wide, beside the other terms' sum of 1.
constexpr double constant_variance = 4;

std::shared_ptr<const Kernel> terms_kernel(Basis basis, Vector variances);

std::shared_ptr<const Kernel> constant_kernel(const Inputs& inputs,
                                              double variance = constant_variance);

/// All terms but the constant share the variance equally; or if there is no other, it has it all.
std::shared_ptr<const Hyperprior> terms_prior(Basis basis);

}  // namespace bayeschaos
