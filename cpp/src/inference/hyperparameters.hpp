// One draw of all that is learned besides the coefficients.
#pragma once

#include <optional>
#include <vector>

#include "inference/spectrum.hpp"

namespace bayeschaos {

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

  Vector noise_at(const Matrix& places) const {
    if (noise_slopes.size() == 0) return Vector::Constant(places.rows(), noise);
    return noise * (places * noise_slopes).array().exp();
  }
};

}  // namespace bayeschaos
