// The marginal likelihood of the default prior's hyperparameters, with its gradient.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "bayeschaos/basis.hpp"
#include "bayeschaos/minimiser.hpp"
#include "inference/hyperprior.hpp"

namespace bayeschaos {

/// Standardised runs at distinct points. Repeats of a point are merged into their mean.
struct Sites {
  Points x;
  Matrix y;               ///< (sites, outputs)
  Vector known_variance;  ///< (sites) Of the mean.
  Vector repeats;         ///< (sites) How many runs each stands for.
  Matrix deviations;      ///< (repeated runs, outputs) From their site's mean, if noise is learned.
  double contrasts = 0;   ///< The degrees of freedom in those.

  Index size() const { return x.rows(); }
  Sites subset(const std::vector<Index>& chosen) const;
  /// (sites) All the variance that is not shared between sites, in units of the overall scale.
  Vector diagonal(double remainder, double noise, std::optional<double> scale) const;
};

inline bool row_before(const Points& x, Index a, Index b) {
  return std::lexicographical_compare(x.row(a).begin(), x.row(a).end(), x.row(b).begin(),
                                      x.row(b).end());
}

/// The overall scale has an inverse-gamma prior worth this many runs of unit variance.
constexpr double scale_prior_runs = 1;

/// Its degrees of freedom after the data; centring the outputs has used one.
double scale_freedom(const Sites& sites);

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

}  // namespace bayeschaos
