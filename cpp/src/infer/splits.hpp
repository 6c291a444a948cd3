// A first look for two regimes among some runs, under a model with nothing to learn: on each side,
// a plain covariance with a level and a scale of its own, which are integrated out.
#pragma once

#include <vector>

#include "bayeschaos/types.hpp"

namespace bayeschaos {

/// The runs that each regime needs. Fewer could as well have diverged.
constexpr Index least_regime_runs = 3;

struct Split {
  Vector sides;  ///< (runs) 1 or -1.
  double noise;  ///< The share of the plain covariance's variance that suited it.
  double gain;   ///< In log evidence over one regime, with the boundary charged for.
};

/// (runs) The plane that is nearest to the values y, less its mean.
Vector plane_through(const Matrix& t, const Vector& y);

/// For values y at standard variables t: the best threshold in one input, and the best boundary of
/// any kind; each if it gains.
std::vector<Split> likely_splits(const Matrix& t, const Vector& y);

/// (more runs) The sides that these are likeliest to be on.
Vector sides_of(const Split& split, const Matrix& t, const Vector& y, const Matrix& more_t,
                const Vector& more_y);

}  // namespace bayeschaos
