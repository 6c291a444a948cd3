// The default prior: from standard normal coordinates z to a spectrum, a remainder and noise.
// docs/mathematics.md gives the reasons for its shape.
#pragma once

#include "inference/hyperparameters.hpp"

namespace bayeschaos {

/// In logarithms.
struct HyperGradient {
  SpectrumGradient spectrum;
  double remainder = 0;
  double noise = 0;
  double scale = 0;
  Vector noise_slopes;
};

/// What is learned; the rest is left out.
struct Unknowns {
  bool remainder = true;
  bool noise = false;
  bool scale = false;
  bool interactions = true;
  /// Whether the function may well be close to linear, as a discrepancy often is.
  bool gentle = false;
  /// How many inputs noise may vary with, if they are not those of the spectrum.
  std::optional<Index> noise_inputs = std::nullopt;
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
  Index slope_count() const {
    return unknowns_.noise ? 2 * unknowns_.noise_inputs.value_or(layout_.inputs()) : 0;
  }
  /// How strongly noise is expected to vary along each of its places.
  Eigen::ArrayXd slope_sizes() const;

  FactorLayout layout_;
  Unknowns unknowns_;
  Vector log_degrees_;
};

}  // namespace bayeschaos
