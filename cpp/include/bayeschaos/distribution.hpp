// The posterior of the output's distribution over the inputs' law.
//
// These come from function draws at quasi-random points, and the sampling error is part of each
// interval. A random simulator's scatter is part of the output, and other noise is not. Where a
// call takes several arguments, the estimate runs argument after argument, with every output for
// each.
#pragma once

#include <functional>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// Probabilities may be from 1e-12 to 1 - 1e-12.
Estimate quantile(const Posterior& posterior, const Vector& probabilities,
                  const Execution& execution = {});
/// Its value is the posterior median, and may be as small as 1e-12.
/// That the output is above each `above` and at most the matching `below`; either may be infinite.
Estimate probability(const Posterior& posterior, const Vector& above, const Vector& below,
                     const Execution& execution = {});
/// Smoothed by a parabolic window that reaches `bandwidth` to each side; 0 takes a fifth of the
/// output's standard deviation.
Estimate density(const Posterior& posterior, const Vector& values, double bandwidth = 0,
                 const Execution& execution = {});
Estimate skewness(const Posterior& posterior, const Execution& execution = {});
/// 3 for a normal output.
Estimate kurtosis(const Posterior& posterior, const Execution& execution = {});
/// The output's mean when one input is known to have each of these values.
Estimate main_effect(const Posterior& posterior, Index input, const Vector& values,
                     const Execution& execution = {});

/// (count, points * outputs) What new runs at these points could give: draws of the function, with
/// a random simulator's scatter.
Matrix simulate(const Posterior& posterior, const PointsRef& at, Index count, Seed seed = 0,
                const Execution& execution = {});

/// Of any function of a draw that gives the same number of values each time.
Estimate statistic(const Posterior& posterior,
                   const std::function<Vector(const Function&)>& of_draw, Index draws = 400,
                   Seed seed = 0, const Execution& execution = {});

}  // namespace bayeschaos
