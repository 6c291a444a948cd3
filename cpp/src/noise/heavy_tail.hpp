// The heavy tail of every fit's noise, for runs that diverged.
//
// A run is either the function plus its usual noise, or with a small chance any number at all. Such
// a run says nothing of the function, so its rows are left out, and its density here takes their
// place in the posterior.
#pragma once

#include <cmath>

#include "bayeschaos/types.hpp"
#include "support/random.hpp"

namespace bayeschaos {

/// Minus the logarithm of the prior odds that one run is in the heavy tail.
constexpr double divergence_odds = 11;
/// Its miss is then at least this share of the output's spread. Any less would do no harm.
constexpr double least_miss = 0.3;
/// And this many standard deviations of the fit: beside a jump or a peak, fewer are no surprise.
constexpr double least_score = 12;

/// Minus the log density of a diverged value, which is this far from the usual ones. Its logarithm
/// has a tail like Cauchy's, so 1e30 is no great surprise.
inline double heavy_tail_energy(double distance, double spread) {
  const double size = std::log1p(std::abs(distance) / spread);
  return std::log(2 * spread) + size + 2 * std::log1p(size);
}

/// Runs in the heavy tail may instead be all that shows of real spikes, and the runs cannot tell.
/// With one chance in three they are, and then spikes are this many times as common as among the
/// runs: so few were seen that this has about an exponential law.
inline double spike_rate(Index draw, Random& random) {
  return draw % 3 == 2 ? -std::log(random.uniform()) : 0;
}

}  // namespace bayeschaos
