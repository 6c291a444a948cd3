// How far a surrogate is from the measurements, and the covariance of its own errors there.
//
// For a few outputs that covariance is found at each point. For many, it is one matrix of low rank:
// the mean over the points that the measurements allow. Its determinant would otherwise draw a
// calibration towards the nearest run, once for each output. The fit takes its latent functions'
// errors as independent, so half of that mean is from the errors of runs left out, which are not.
#pragma once

#include <vector>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// The covariance root root' + diagonal.
struct LowRank {
  Matrix root;
  Vector diagonal;
};

/// By a Cholesky factorisation with pivots, of a matrix that is given column by column. It stops
/// once the trace of the rest is `negligible`.
LowRank low_rank(Vector diagonal, const std::function<Vector(Index)>& column,
                 double negligible = 0);

/// What a pooled error is found from.
struct ErrorSamples {
  ErrorSamples(const Posterior& posterior, Seed seed, const Execution& execution);

  std::vector<Function> draws;
  /// (runs, latent functions) The residuals of runs left out, in standard deviations.
  Matrix scores;
};

class SurrogateError {
 public:
  /// `measured` has a value for each of these outputs. At first there is no error.
  SurrogateError(Posterior posterior, std::vector<Index> outputs, Vector measured);

  /// Whether the outputs are few, and the error can be `local`.
  static bool is_few(const Posterior& posterior, Index measured);
  void make_local() { local_ = true; }
  /// Takes the error as its mean over these points. What is negligible beside the measurements' own
  /// `variances` is kept only in its diagonal.
  void pool(const ErrorSamples& samples, const Points& x, const Vector& variances,
            const Execution& execution);

  struct Misses {
    Points residuals;  ///< (points, outputs) Measured less predicted.
    /// (points, outputs * outputs) If the error is local, its covariance at each point.
    Eigen::ArrayXXd covariances;
  };
  Misses at(const Points& x) const;
  const LowRank& pooled() const { return pooled_; }

 private:
  // (points, outputs) With angles brought within half a period.
  Points wrapped(Points differences) const;

  Posterior posterior_;
  std::vector<Index> outputs_;
  Vector measured_;
  bool local_ = false;
  LowRank pooled_;
  // The posterior median of those outputs, or of all if the model is plain.
  Function median_;
};

}  // namespace bayeschaos
