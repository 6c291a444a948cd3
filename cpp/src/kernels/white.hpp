// Detail that is finer than the runs can resolve, such as a solver's rounding, or all that a fixed
// basis misses. Unlike noise, it is part of the function.
#pragma once

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// From 1e-13 to most of the variance.
constexpr VariancePrior white_weight_prior{-7.5, 2.5, -0.2, 8, -0.5, 1.7};

std::shared_ptr<const Kernel> white_kernel(double variance);
std::shared_ptr<const Hyperprior> white_prior();

}  // namespace bayeschaos
