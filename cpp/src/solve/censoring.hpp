// Censored rows, which are only known to lie beyond their values. Each gets a stand-in: a value
// with a noise, which has nearly the same effect on the posterior.
#pragma once

#include <optional>

#include "rows/data.hpp"

namespace bayeschaos {

struct StandIns {
  /// (rows) What to add to each row's value and to its variance; 0 unless it is censored.
  Vector shifts;
  Vector variances;
  /// What to add to minus the log density of the rows with their stand-ins. That has the right
  /// gradient already, since the stand-ins are at a stationary point.
  double energy;
};

/// For rows whose law is N(0, covariance), of which the lower triangle is read. Empty if that
/// cannot be factored.
std::optional<StandIns> stand_ins_for(const Censored& censored, Matrix covariance,
                                      const Vector& values);

}  // namespace bayeschaos
