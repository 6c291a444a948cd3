// What a function does beyond the last run, where a bent coordinate would have it level off: a
// straight line from that run on, with a slope of its own at each end. No run sees it, so it only
// adds doubt.
#pragma once

#include "parts/kernel.hpp"

namespace bayeschaos {

/// `directions` is (inputs, sums) in the standard variables, and `variances` are of the slopes.
std::shared_ptr<const Kernel> tails_kernel(Matrix directions, Vector variances);

}  // namespace bayeschaos
