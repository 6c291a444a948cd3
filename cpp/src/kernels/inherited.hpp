// What an output inherits: a cheaper simulator's posterior, or the user's Gaussian prior.
#pragma once

#include <functional>
#include <optional>

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// A normal belief about an output, on the scale of its warp but not standardised.
struct Inherited {
  /// From the belief's mean.
  Inherited(const Polynomial& mean, Features errors,
            std::function<std::optional<double>(const Vector&)> known_at = {});

  Vector variation_at(const PointsRef& x) const { return basis.evaluate(*variation, x, {1}); }

  /// Its mean is centre + basis * variation.
  Basis basis;
  double centre;
  std::shared_ptr<const Matrix> variation;
  double spread;  ///< Of that mean, over the inputs' law.
  Features errors;
  /// Its value at a point where it was run, without noise. May be empty.
  std::function<std::optional<double>(const Vector& x)> known_at;
};

/// What it says of some rows.
struct InheritedRows {
  std::shared_ptr<const Inherited> belief;
  std::shared_ptr<const Matrix> variation;  ///< (rows, 1)
  /// (rows, weights) Null where it is only the design of their basis, which is quick to make again.
  std::shared_ptr<const Matrix> errors;
  Vector rest;  ///< (rows) Variances.
};

/// Sets rows.inherited, unless the belief is null.
void attach(Rows& rows, std::shared_ptr<const Inherited> belief);

/// (rows, weights) The rows' errors under their belief, for weights of variance 1.
Matrix inherited_errors(const Rows& rows);

/// The standardised output has `factor` times the belief's errors, and a normal multiple of its
/// variation: `factor`, give or take `spread` times that.
std::shared_ptr<const Kernel> inherited_kernel(double factor, double spread);

std::shared_ptr<const Hyperprior> fixed_factor_prior(double factor);
/// For an output with this unit. `opposed` is whether its runs fall where the belief rises.
std::shared_ptr<const Hyperprior> learned_factor_prior(const Inherited& belief, double unit,
                                                       bool opposed);

}  // namespace bayeschaos
