// One member of the mixture: the Gaussian posterior under one draw of the hyperparameters.
//
// Means are of standardised values, a column for each. Variances and errors are the same for every
// column, in units of the overall scale.
#pragma once

#include <memory>

#include "bayeschaos/gaussian.hpp"
#include "fusion/joint_posterior.hpp"
#include "inference/evidence.hpp"
#include "posterior/prior_kernel.hpp"
#include "support/random.hpp"

namespace bayeschaos {

struct PointMoments {
  Matrix mean;      ///< (points, columns)
  Vector variance;  ///< (points) The remainder included.
};

class Component {
 public:
  virtual ~Component() = default;

  /// The terms that have coefficients of their own.
  virtual const Basis& basis() const = 0;
  /// The variance of what no term can hold.
  virtual double remainder() const = 0;
  /// The spectrum, if its terms outside basis() are part of the function too; otherwise null.
  virtual const Spectrum* unlisted() const = 0;
  /// The variance of those and of the remainder.
  virtual double beyond_listed() const { return remainder(); }

  /// (terms, columns)
  virtual Matrix mean() const = 0;
  /// (count, terms) Draws of the coefficients less their mean.
  virtual Matrix draw_errors(Index count, Random& random) const = 0;
  /// The members of a mixture share one cache for the same points.
  virtual PointMoments predict(const PointsRef& x, RowCache& cache) const = 0;
  /// (points) Of its errors with those of the same draw for another output.
  virtual Vector covariance_with(const Component& /*other*/, const PointsRef& x,
                                 RowCache& /*cache*/) const {
    return Vector::Zero(x.rows());
  }
  virtual Dual dual() const = 0;
  /// The mean of its precisions, roughly.
  virtual double typical_precision() const { return dual().precision.mean(); }
  /// (columns, columns)
  virtual Matrix misfit() const = 0;
  /// (terms, terms) Of the coefficients, where it is held exactly; otherwise empty.
  virtual Matrix covariance() const = 0;

  /// With further sites, whose unshared variances are `diagonal`; null if that would lose digits.
  virtual std::shared_ptr<const Component> extended(const Points& x, const Matrix& y,
                                                    const Vector& diagonal) const = 0;
};

/// Over every term of the spectrum, through its product kernel.
std::shared_ptr<const Component> kernel_component(PriorKernel prior, double remainder,
                                                  const Sites& sites, const Vector& diagonal,
                                                  const Execution& execution);
/// Over its leading terms, with the others as more remainder.
std::shared_ptr<const Component> streamed_component(ListedTerms listed, double remainder,
                                                    const Sites& sites, const Vector& diagonal,
                                                    const Execution& execution);
/// Over the terms of `basis`, independent with these variances.
std::shared_ptr<const Component> listed_component(const Basis& basis, const Vector& variances,
                                                  double remainder, const Sites& sites,
                                                  const Vector& diagonal,
                                                  const Execution& execution);
/// Over the terms of `basis`, with the user's prior.
std::shared_ptr<const Component> plain_component(const Basis& basis, const GaussianPrior& prior,
                                                 const Sites& sites, const Vector& diagonal,
                                                 const Execution& execution);
/// With rare spikes of this variance on top, of which about one shows among so many runs.
std::shared_ptr<const Component> spiked_component(std::shared_ptr<const Component> smooth,
                                                  double variance, Index runs);
/// One output of a fused fit.
std::shared_ptr<const Component> joint_component(std::shared_ptr<const JointPosterior> joint,
                                                 Index output);

}  // namespace bayeschaos
