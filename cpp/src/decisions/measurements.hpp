// The likelihood of measured outputs, in standard normal coordinates: the inputs' scores, and then
// whichever are learned of the noise, the discrepancy and its length, and the size of a pooled
// surrogate error.
#pragma once

#include <map>
#include <vector>

#include "bayeschaos/calibrate.hpp"
#include "decisions/surrogate_error.hpp"

namespace bayeschaos {

class Measurements {
 public:
  /// It refers to the options. Throws std::invalid_argument on anything that does not suit the fit.
  Measurements(Posterior posterior, const Matrix& measured, const CalibrateOptions& options);

  /// Whether the surrogate's error is to be pooled.
  bool pools() const { return size_ < end_; }
  Index dimension() const { return end_; }
  const Vector& spreads() const { return spreads_; }
  Points inputs_at(const Matrix& z) const;
  /// (points, all outputs) Standard deviations.
  Matrix noise_at(const Matrix& z) const;
  Matrix discrepancy_at(const Matrix& z) const;

  struct Fit {
    Vector log_likelihood;
    Vector misfit;
  };
  /// For one thread at a time.
  Fit at(const Matrix& z);
  /// At first it is taken as exact.
  SurrogateError& surrogate() { return error_; }
  /// Takes its error as the mean over these points.
  void pool_error(const ErrorSamples& samples, const Matrix& z, const Execution& execution) {
    const Vector least = noise_at(z)(Eigen::indexing::all, outputs_).colwise().minCoeff();
    error_.pool(samples, inputs_at(z), least.cwiseAbs2().cwiseQuotient(repeats_), execution);
  }

 private:
  void check() const;
  Fit fit_of(const Matrix& residuals, LowRank covariance, const Matrix& z);
  Fit local_fit(SurrogateError::Misses misses, const Matrix& z) const;
  Fit pooled_fit(const Points& residuals, const Matrix& z);
  // From those of the repeats' means. `variances` are the noise's, for each point or for all.
  Vector log_likelihood(const Eigen::ArrayXd& misfits, const Eigen::ArrayXd& log_determinants,
                        const Eigen::ArrayXXd& variances) const;
  // The correlation of a smooth discrepancy, at the nearest of some lengths.
  const LowRank& correlation_at(double z);

  Posterior posterior_;
  const CalibrateOptions& options_;
  Inputs prior_;
  Vector spreads_;  // (all outputs)
  // Of the outputs that are measured.
  std::vector<Index> outputs_;
  SurrogateError error_;
  Vector repeats_;
  Vector scatter_;    // The sum of squares about the mean.
  Matrix positions_;  // In units of their ranges.
  std::map<long, LowRank> correlations_;
  // Where each coordinate lies.
  Index noise_;
  Index discrepancy_;
  Index length_;
  Index size_;
  Index end_;
};

}  // namespace bayeschaos
