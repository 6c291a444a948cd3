// The least of one smooth function while others stay at or below 0, by an augmented Lagrangian.
#pragma once

#include "decisions/crashes.hpp"
#include "decisions/region.hpp"
#include "decisions/sides.hpp"

namespace bayeschaos {

/// A function of the physical point.
struct Surface {
  Objective at;
  /// Of its error; empty if it has none.
  std::function<double(const Vector&)> std = {};
};

/// The process's mean plus its features times `weights`, unless those are empty. It refers to the
/// process.
Surface surface_of(const Process& process, const Vector& weights = {});
/// Above 0 where that draw breaks the side.
Surface surface_of(const Side& side, const Process& process, const Vector& weights = {});
/// Above 0 where the chance of a crash is above `crashes.between(share)`. It refers to both.
Surface surface_of(const CrashModel& crashes, const Region& region, double share);

struct Within {
  Vector point;  ///< In the region's box.
  double value;
  /// 0 if the limits are kept; otherwise about how far it is to where they would be.
  double excess;
  /// (limits) How much the value would fall for each unit by which a limit is relaxed.
  Vector multipliers;

  bool beats(const Within& other) const {
    return std::pair(excess, value) < std::pair(other.excess, other.value);
  }
};

/// The limits are kept by `caution` standard deviations. The start is in the region's box. Inputs
/// that take separate values are changed one at a time, for as long as that gains.
Within least_within(const Surface& objective, const std::vector<Surface>& limits, double caution,
                    const Region& region, const Vector& start, const Minimiser& minimiser);

}  // namespace bayeschaos
