// The Gaussian part of the evidence, for values y with covariance K = (a spectrum's) + diagonal.
#pragma once

#include <memory>

#include "bayeschaos/basis.hpp"
#include "bayeschaos/gaussian.hpp"
#include "inference/spectrum.hpp"

namespace bayeschaos {

class Likelihood {
 public:
  virtual ~Likelihood() = default;

  /// False if K cannot be factored. The other calls are about the last K.
  virtual bool factor(const Spectrum& spectrum, const Vector& diagonal) = 0;
  virtual double log_determinant() const = 0;
  /// (outputs) y' inverse(K) y
  virtual Vector misfit() const = 0;
  /// Of (log_determinant + weights . misfit) / 2.
  virtual SpectrumGradient gradient(const Spectrum& spectrum, const Vector& weights,
                                    Vector& by_diagonal) = 0;
};

class KernelLikelihood : public Likelihood {
 public:
  virtual void set_values(Matrix y) = 0;
  /// (outputs, runs) inverse(K) y, once the gradient has been taken.
  virtual const Matrix& solved() const = 0;
  /// The Cholesky factor of K.
  virtual const Matrix& root() const = 0;
  /// A further covariance, which is added to K from now on.
  virtual void set_addend(Matrix addend) = 0;
  /// Both triangles of the gradient in it, once the gradient has been taken.
  virtual const Matrix& by_addend() const = 0;
};

/// Over every term of the spectrum.
std::unique_ptr<KernelLikelihood> product_likelihood(Matrix table, Matrix y,
                                                     const Execution& execution);
/// Over the terms of one basis.
std::unique_ptr<Likelihood> basis_likelihood(const Basis& basis, const Points& x, Matrix y,
                                             const Execution& execution);
/// The same, faster, for more runs than terms and a diagonal whose entries are all equal. Only the
/// sum of its gradient in them is right.
std::unique_ptr<Likelihood> gram_likelihood(const Basis& basis, const Points& x, Matrix y,
                                            const Execution& execution);

/// Conditions zero-mean coefficients of these variances in the smaller form. The noise must
/// already hold the rounding floor, which is what makes that form safe.
GaussianPosterior condition_by_size(const Vector& variances, Observations data,
                                    const Execution& execution);

}  // namespace bayeschaos
