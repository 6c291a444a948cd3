// Hamiltonian Monte Carlo for densities exp(-energy) whose prior is the standard normal.
//
// Such a density is as wide as the prior except along the few directions that data pin down. The
// warm-up finds those from the covariance of the gradients, which estimates the mean Hessian,
// and gives them more mass.
#pragma once

#include <functional>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/minimiser.hpp"

namespace bayeschaos {

struct SamplerOptions {
  int warmup = 30;         ///< Trajectories a chain, discarded.
  int length = 64;         ///< Trajectories a chain, kept.
  int leapfrog_steps = 8;  ///< Steps a trajectory.
  /// While chains disagree, or their effective size is too small, they double; and every other time
  /// they start afresh.
  int retries = 2;
  double least_effective_size = 0;
  /// The diagnostics watch these coordinates, and the misfit.
  std::vector<Index> monitored = {0};
  /// If not empty, the size of a step in each coordinate. Below 1 suits those that may meet a steep
  /// wall.
  Vector step_scales;
};

struct Convergence {
  static constexpr double r_hat_limit = 1.2;

  double r_hat = 1;           ///< Split R-hat, the largest of the monitored quantities.
  double effective_size = 0;  ///< Effective sample size, the least of them.
  double acceptance = 1;
  Index divergences = 0;
  Index draws = 0;  ///< Zero if nothing had to be sampled.

  bool converged() const { return r_hat <= r_hat_limit; }
};

struct Samples {
  Matrix points;  ///< (dimension, draws) Chain after chain.
  Convergence convergence;
};

struct Chain {
  /// Used by one thread at a time. It may be infinite, though not at `start`.
  Objective energy;
  Vector start;
};

/// `progress` is told the share that is done, from any thread.
Samples sample(const std::vector<Chain>& chains, const SamplerOptions& options, Seed seed,
               const Execution& execution = {}, const std::function<void(double)>& progress = {});

/// Of one quantity's trace, (length, chains), with each chain split in two.
double split_r_hat(const Matrix& trace);
double effective_size(const Matrix& trace);

}  // namespace bayeschaos
