// Sequential Monte Carlo from the standard normal law to a posterior, which keeps several modes.
//
// The likelihood is raised to a power that grows as fast as the weights allow. After each step the
// particles are resampled, and moved by the differences between other particles.
#pragma once

#include <functional>

#include "bayeschaos/execution.hpp"
#include "infer/start_law.hpp"

namespace bayeschaos {

/// At the points in the rows.
using LogLikelihood = std::function<Vector(const Matrix&)>;

struct Population {
  Matrix points;
  Vector log_likelihoods;  ///< Less the start's log ratio.
  Vector log_ratios;
  double log_evidence = 0;
  double power = 0;  ///< 1, unless the stages ran out.
};

/// `progress` is told the share of the way that is done, by the logarithm of the power.
Population temper(const LogLikelihood& log_likelihood, const StartLaw& start, Index particles,
                  int stages, Random random, const Execution& execution,
                  const std::function<void(double)>& progress = {});

}  // namespace bayeschaos
