// One draw of all that is learned besides the coefficients.
#pragma once

#include <optional>
#include <vector>

#include "inference/ridge_part.hpp"

namespace bayeschaos {

/// A gradient that is given is exp(log_gain) * (the true one + a bias in each input + scatter).
/// Variances are shares of the mean square of them all.
struct SlopeError {
  double log_gain = 0;
  double bias = 0;
  double scatter = 0;
  /// The scatter goes with these powers of the mean square in its input, and at its run.
  double input_power = 0;
  double run_power = 0;
  double sign = 1;  ///< Of the gain.
};

/// What else is learned from more than runs of one simulator. The overall scale is then 1.
struct Fused {
  /// The factor on a cheaper simulator's error. That on its mean is normal about it, with a
  /// standard deviation of `cheaper_spread` times it.
  double cheaper_scale = 0;
  double cheaper_spread = 0;
  /// On the own parts of the outputs that come before this one in a coregional fit.
  Vector loadings;
  SlopeError slopes;
  Matrix directions;  ///< (inputs, directions) Of a ridge.
  /// Of a chosen covariance. The spectrum then gives only top degrees, and the amplitude as its
  /// interaction weight.
  Vector lengths;
  Vector periods;
};

/// Variances are in units of the overall scale, which is the prior variance of the output.
struct Hyperparameters {
  /// Under the default prior; otherwise it has no inputs.
  Spectrum spectrum{FactorLayout({}), {}, {}};
  double remainder = 0;  ///< What no term holds. It is part of the function.
  double noise = 0;      ///< Of one run, if it is learned.
  /// The overall scale, if it is not integrated out.
  std::optional<double> scale = 1;
  /// Of the logarithm of the noise, in the columns of noise_places; empty if it is constant.
  Vector noise_slopes;
  /// Under the sparse prior, the terms of the basis that are kept, and their variances.
  std::vector<Index> relevant;
  Vector relevant_variances;
  /// Where the default fit has chosen a few terms, they stand for the basis.
  std::optional<IndexSet> terms;
  std::optional<Fused> fused;
  std::optional<RidgePart> ridge;
  /// Of each input and then each of the ridge's sums, or empty; see posterior/limits.hpp.
  std::vector<Range> limits;
  /// Sites that the others give no reason to expect; see stray_run.hpp.
  std::vector<Index> set_aside;
  /// If this draw takes them as real, the variance of such spikes in the standardised output.
  double spikes = 0;

  Vector noise_at(const Matrix& places) const {
    if (noise_slopes.size() == 0) return Vector::Constant(places.rows(), noise);
    return noise * (places * noise_slopes).array().exp();
  }
};

/// All zero or empty for a plain fit.
inline const Fused& fused_of(const Hyperparameters& hyper) {
  static const Fused none;
  return hyper.fused ? *hyper.fused : none;
}

}  // namespace bayeschaos
