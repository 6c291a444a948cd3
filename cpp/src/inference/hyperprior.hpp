// The default prior: from standard normal coordinates z to a spectrum, a remainder and noise.
// docs/mathematics.md gives the reasons for its shape.
#pragma once

#include <optional>

#include "inference/spectrum.hpp"

namespace bayeschaos {

/// Variances are in units of the overall scale, which is the prior variance of the output.
struct Hyperparameters {
  Spectrum spectrum;
  double remainder;  ///< What no term holds. It is part of the function.
  double noise;      ///< Of one run, if it is learned.
  /// The overall scale, if known noise keeps it from being integrated out.
  std::optional<double> scale;
};

/// In logarithms.
struct HyperGradient {
  SpectrumGradient spectrum;
  double remainder = 0;
  double noise = 0;
  double scale = 0;
};

/// Which of the variances on the diagonal are unknown.
struct Unknowns {
  bool remainder = true;
  bool noise = false;
  bool scale = false;
};

class Hyperprior {
 public:
  /// How many leading coordinates are shared by all inputs.
  static const Index shared_size;

  Hyperprior(FactorLayout layout, Unknowns unknowns);

  const FactorLayout& layout() const { return layout_; }
  Index size() const;
  Hyperparameters decode(const Vector& z) const;
  /// The gradient in z, where `decoded` is decode(z).
  Vector pull_back(const Vector& z, const Hyperparameters& decoded, HyperGradient gradient) const;

  /// Points to search for the mode from, which explain the runs in different ways.
  std::vector<Vector> starts() const;
  /// One more, for a spectrum that hardly falls.
  Vector flat_start() const;
  /// For the sampler.
  Vector pace() const;
  Hyperprior with_degrees(const std::vector<int>& top_degrees) const;
  /// The same point here as z is under `other`; degrees that are new sit at their prior mode.
  Vector carry_over(const Hyperprior& other, const Vector& z) const;

 private:
  Index block(Index input) const;

  FactorLayout layout_;
  Unknowns unknowns_;
  Vector log_degrees_;
};

}  // namespace bayeschaos
