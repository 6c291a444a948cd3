// Gaussian conditioning on linear observations.
//
// Coefficients a ~ N(m, R R') are observed as y = V a + e, with V (M, N) and independent errors
// e ~ N(0, D). With B = V R there are two ways to the same posterior:
//
//   kernel form      factor  B B' + D              (M, M)   for few observations
//   precision form   factor  I + B' inverse(D) B   (N, N)   for many
//
// Neither forms an inverse. Several columns of values may share V, D and the prior.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/types.hpp"

namespace bayeschaos {

class GaussianPrior {
 public:
  /// Both throw std::invalid_argument on shapes that differ, or on a negative variance.
  static GaussianPrior independent(Vector mean, const Vector& std);
  static GaussianPrior correlated(Vector mean, const Matrix& covariance);

  /// `root` is R, (N, N), or its diagonal, (N, 1).
  GaussianPrior(Vector mean, Matrix root);

  const Matrix& root() const { return root_; }
  Index size() const { return mean_.size(); }
  const Vector& mean() const { return mean_; }
  /// rows R
  Matrix whiten(Matrix rows) const;
  /// R columns
  Matrix colour(const Matrix& columns) const;

 private:
  Vector mean_;
  Matrix root_;
};

struct Observations {
  Matrix rows;            ///< (M, N)
  Matrix values;          ///< (M, columns)
  Vector noise_variance;  ///< (M) Zero for an exact observation.
};

enum class Form : std::uint8_t {
  automatic,  ///< The smaller one, unless it would lose digits that the other keeps.
  kernel,
  precision,
};

/// With K = B B' + D and r = y - V m. Leaving observation k out, its residual is
/// weights(k) / precision(k) and its variance 1 / precision(k).
struct Dual {
  Matrix weights;    ///< (M, columns) inverse(K) r
  Vector precision;  ///< (M) The diagonal of inverse(K).
};

struct EvidenceGradient {
  /// (N) In the logarithm of the variance along each column of R: for an independent prior, the
  /// variance of each coefficient.
  Vector by_log_variance;
  Vector by_noise_variance;  ///< (M)
};

class Factorisation;

class GaussianPosterior {
 public:
  /// Throws std::invalid_argument on bad shapes or values, and NumericalError on overflow.
  GaussianPosterior(GaussianPrior prior, Observations observations, Form form = Form::automatic,
                    const Execution& execution = {});

  /// With more observations, by rank-one updates of the factor.
  GaussianPosterior updated(const Observations& more) const;

  Form form() const;
  /// (N, columns)
  const Matrix& mean() const { return mean_; }
  /// (N, N)
  Matrix covariance() const;
  /// The variance of each row's product with the coefficients; never negative.
  Vector variance_of(const Matrix& rows) const;
  /// (N, count) Draws of the coefficients less their mean.
  Matrix draw_errors(Index count, Seed seed) const;
  Dual dual() const;
  /// The blocks of inverse(K) for these sets of observations.
  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const;

  /// Of K.
  double log_determinant() const;
  /// (columns, columns) r' inverse(K) r
  Matrix misfit() const;
  /// The logarithm of the marginal likelihood, summed over columns.
  double log_evidence() const;
  EvidenceGradient evidence_gradient() const;
  /// The gradient of -(log_determinant + sum of misfit_weights * diagonal of misfit) / 2, which
  /// is what the evidence becomes when each column has a scale of its own.
  EvidenceGradient evidence_gradient(const Vector& misfit_weights) const;

 private:
  void adopt(std::shared_ptr<const Factorisation> factorisation);

  GaussianPrior prior_;
  std::shared_ptr<const Factorisation> factorisation_;
  Matrix mean_;
};

}  // namespace bayeschaos
