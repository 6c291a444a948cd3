// An angle or a phase is fitted as the continuous function that it is the remainder of.
#pragma once

#include <cmath>

#include "rows/problem.hpp"

namespace bayeschaos {

/// Adds whole periods to the runs of each periodic output, so that they are as smooth as they can
/// be. Throws std::invalid_argument for knowledge that would be ambiguous by a period.
void unwrap_periods(Problem& problem);

/// The value within half a period of `centre` that differs from y by whole periods.
inline double nearest_turn(double y, double centre, double period) {
  return y - period * std::round((y - centre) / period);
}

/// The direction of the mean of points on a circle, within half a period of `centre`.
double circular_mean(const Vector& y, double period, double centre);

}  // namespace bayeschaos
