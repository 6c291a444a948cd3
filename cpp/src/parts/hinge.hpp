// A piece of a hyperprior.
#pragma once

#include <algorithm>
#include <cmath>

namespace bayeschaos {

/// Zero well below `start`, and a straight line above it: a heavy tail whose slope is bounded,
/// which the sampler needs.
struct Hinge {
  Hinge(double z, double start, double steepness) {
    constexpr double sharpness = 3;
    const double rise = std::exp(std::min(sharpness * (z - start), 300.0));
    value = steepness * std::log1p(rise) / sharpness;
    slope = steepness * rise / (1 + rise);
  }
  double value;
  double slope;
};

}  // namespace bayeschaos
