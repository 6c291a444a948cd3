// Sequential Monte Carlo from the standard normal law to a posterior, which keeps several modes.
//
// The likelihood is raised to a power that grows as fast as the weights allow. After each step the
// particles are resampled, and moved by the differences between other particles.
#pragma once

#include <functional>

#include "bayeschaos/execution.hpp"
#include "support/random.hpp"

namespace bayeschaos {

struct Population {
  Matrix points;  ///< (particles, dimension)
  Vector log_likelihoods;
  double log_evidence = 0;
};

/// `log_likelihood` takes many rows at once.
Population temper(const std::function<Vector(const Matrix&)>& log_likelihood, Index particles,
                  Index dimension, Random random, const Execution& execution);

}  // namespace bayeschaos
