// All that is known of one output, standardised, as rows of linear functionals: its runs, then each
// entry of their gradients, then its other observations.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "bayeschaos/functional.hpp"
#include "inference/sites.hpp"
#include "support/random.hpp"

namespace bayeschaos {

/// Independent normal weights, and the polynomial that they make.
struct Block {
  Basis basis;
  /// (terms, weights) If null, the weights are the coefficients.
  std::shared_ptr<const Matrix> root;
  Vector std;

  /// From functionals of the terms to those of the weights.
  Matrix rows(const Matrix& design) const { return root ? dense::product(design, *root) : design; }
  /// From weights to coefficients.
  Matrix coefficients(const Matrix& weights) const {
    return root ? dense::product(*root, weights) : weights;
  }
};

/// A normal belief about an output, in its own units: a cheaper simulator, or the user's prior.
struct Inherited {
  /// Its mean is centre + basis * variation.
  Basis basis;
  double centre;
  std::shared_ptr<const Matrix> variation;
  Block errors;
  double remainder;  ///< The variance of what neither holds.
  double spread;     ///< Its standard deviation over the inputs' law.

  /// Its value at a point where it was run, without noise. May be empty.
  std::function<std::optional<double>(const Vector& x)> known_at;

  Vector variation_at(const PointsRef& x) const { return basis.evaluate(*variation, x, {1}); }
};

struct Facts {
  /// The sites and the observations are standardised, by `unit`. Averages over the inputs that are
  /// `entangled` become quadrature rules.
  Facts(const Inputs& inputs, Sites given, const std::vector<Observation>& observations,
        const std::vector<bool>& entangled, const Inherited* inherited, double unit,
        const Execution& execution);

  Index size() const { return values.size(); }
  Index slopes() const { return static_cast<Index>(slope_inputs.size()); }
  template <class Rows>
  auto of_slopes(Rows& rows) const {
    return rows.middleRows(sites.size(), slopes());
  }

  /// How many of them a gain changes.
  double gained() const {
    return static_cast<double>((values.segment(sites.size(), slopes()).array() != 0).count());
  }
  /// With the gradients' gain taken out.
  Vector corrected(const SlopeError& error) const;
  /// (slopes)
  Vector slope_scatter(const SlopeError& error) const;
  /// (inputs)
  Vector slope_bias(const SlopeError& error) const;
  /// The variance of each row that no other shares. `remainder` is that of the output's own part.
  Vector diagonal(const Hyperparameters& hyper, double remainder) const;

  Sites sites;
  std::vector<Functional> functionals;
  Vector values;
  Vector known_variance;  ///< Of the other observations, which are the last rows.
  Vector level;           ///< Each functional of the constant 1.
  Vector roughness;       ///< Zero for a gradient, whose learned error holds the remainder's.

  std::vector<Index> slope_sites;
  std::vector<Index> slope_inputs;
  double slope_size = 0;  ///< Their mean square.
  /// The logarithm of the mean square in each input, and at each site, relative to that.
  Vector input_sizes;
  Vector site_sizes;

  /// Each functional of the inherited mean, less its centre, and of the weights of its errors.
  Vector inherited_mean;
  Matrix inherited_errors;
  double inherited_remainder = 0;
  Vector inherited_variances;  ///< What that adds to each row.
};

/// Whether it takes no derivative.
bool is_level(const Functional::Part& part);
/// The functional of the constant 1.
double level_of(const Functional& functional);

/// Drops runs, gradients and observations at random, until they make at most this many rows.
void keep_rows(Sites& sites, std::vector<Observation>& observations, Index rows, Random& random);

}  // namespace bayeschaos
