// The marginal likelihood of the default prior's hyperparameters, with its gradient.
#pragma once

#include <memory>
#include <optional>

#include "bayeschaos/basis.hpp"
#include "bayeschaos/minimiser.hpp"
#include "inference/hyperprior.hpp"
#include "inference/likelihood.hpp"
#include "inference/sites.hpp"

namespace bayeschaos {

/// The overall scale has an inverse-gamma prior worth this many runs of unit variance.
constexpr double scale_prior_runs = 1;

/// Its degrees of freedom after the data. Centring the outputs has used one, and with fewer than
/// three a prediction would have no variance.
double scale_freedom(const Sites& sites);

/// From the gradient in the sites' diagonal, and the weighted squares of the whitened scatter.
void add_noise_gradient(const Sites& sites, const Hyperparameters& hyper, const Vector& by_diagonal,
                        const Vector& pure_error, HyperGradient& by);

/// What the sampler and the minimiser see.
struct Problem {
  Inputs inputs;
  Sites sites;
  /// If empty, every term up to the hyperprior's top degrees.
  std::optional<Basis> basis;
  /// Outputs that share hyperparameters repeat each other; they count as this many.
  double independent_outputs = 1;

  /// Multiply-adds in one evaluation, roughly.
  double cost(const FactorLayout& layout) const;
  /// Minus the log posterior density of z, up to a constant; infinite where it cannot be
  /// computed. Each objective has its own workspace, and refers to this problem.
  Objective energy(const Hyperprior& hyperprior, const Execution& execution) const;
};

/// Minus the log likelihood of one independent output, and its gradient; or infinite.
double misfit_energy(const Problem& problem, const Hyperparameters& hyper, Likelihood& likelihood,
                     HyperGradient& by);

/// What Problem::energy gives, for the values that the likelihood holds.
double energy_at(const Problem& problem, const Hyperprior& hyperprior, Likelihood& likelihood,
                 const Vector& z, Vector& gradient);

}  // namespace bayeschaos
