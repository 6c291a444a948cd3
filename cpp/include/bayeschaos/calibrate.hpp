// The posterior of the inputs, given measured outputs.
//
// A measurement is the simulator's output at the true inputs, plus noise, plus any discrepancy. The
// surrogate's own error is normal, with its covariance between outputs, and is integrated out.
#pragma once

#include <optional>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

struct CalibrateOptions {
  static constexpr Index max_outputs = 5000;

  /// (outputs) Standard deviations of one measurement. If empty, they are learned as one multiple
  /// of the outputs' spreads.
  Vector noise;
  /// (outputs, or empty for none) The standard deviation of the simulator's own error.
  Vector discrepancy;
  /// Whether to learn that instead, in the same way as noise.
  bool learns_discrepancy = false;
  /// (outputs, dimensions) Where the outputs are. If not empty the discrepancy is smooth in these,
  /// with a length that is learned.
  Matrix positions;
  /// The inputs' law beforehand, if it is not that of the fit.
  std::optional<Inputs> prior;
  /// False takes the surrogate as exact, which is what a plain surrogate does.
  bool surrogate_error = true;
  Index samples = 4000;
  Seed seed = 0;
};

struct Calibration {
  static constexpr Index chains = 4;

  Points samples;      ///< (samples, inputs) Chain after chain; the chains are independent.
  Matrix noise;        ///< (samples, outputs) Standard deviations.
  Matrix discrepancy;  ///< (samples, outputs) The same.
  double r_hat;        ///< The largest over the inputs.
  double effective_size;
  double log_evidence;
  /// The least sum of squares of the standardised residuals that a tenth of the samples reach.
  double misfit;
  Vector spreads;  ///< (outputs) Their standard deviations over the inputs' law.
};

/// `measured` is (repeats, outputs), with NaN where there is no measurement.
Calibration calibrate(const Posterior& posterior, const Matrix& measured,
                      const CalibrateOptions& options, const Execution& execution = {});

}  // namespace bayeschaos
