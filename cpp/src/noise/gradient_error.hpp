// The error of the gradients that were given, as from an inexact adjoint.
#pragma once

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// A gradient that is given is gain * (the true one + a bias in each input + scatter). Variances
/// are shares of the mean square of them all.
struct GradientError final : NoisePart {
  static constexpr const char* name = "gradient error";

  /// From its six numbers, in the order below.
  static std::shared_ptr<const NoisePart> from(const Vector& numbers);
  static std::shared_ptr<const NoisePart> read(Reader& in) { return from(in.matrix(6, 1)); }

  /// All of it, as a share of the gradients' size.
  double share() const;

  void add(const Data& data, const Seen& seen, RowErrors& errors) const override;
  std::string tag() const override { return name; }
  void write(Writer& out) const override;

  double log_gain = 0;
  double bias = 0;
  double scatter = 0;
  /// The scatter goes with these powers of the mean square in its input, and at its run.
  double input_power = 0;
  double run_power = 0;
  double sign = 1;  ///< Of the gain.
};

/// `seen` is on about the scale that is fitted, and sets the gradients' sizes.
std::shared_ptr<const Hyperprior> gradient_error_prior(const Data& data, const Seen& seen,
                                                       double sign);

/// Whether the gradients of neighbouring runs point against the step in the output between them.
bool gradients_seem_flipped(const Data& data);

}  // namespace bayeschaos
