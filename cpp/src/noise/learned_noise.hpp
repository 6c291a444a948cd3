// Scatter between runs whose size is learned. It is on the scale of the output's warp.
#pragma once

#include "parts/hyperprior.hpp"

namespace bayeschaos {

class LearnedNoise final : public NoisePart {
 public:
  static constexpr const char* name = "learned noise";

  /// `slopes` are of its logarithm in the columns of noise_places, or empty if it is constant.
  LearnedNoise(double variance, Vector slopes) : variance_(variance), slopes_(std::move(slopes)) {}
  static std::shared_ptr<const NoisePart> read(Reader& in, const Inputs& inputs);

  /// (places) The variance of one run.
  Vector at(const Matrix& places) const;

  void add(const Data& data, const Seen& seen, RowErrors& errors) const override;
  std::string tag() const override { return name; }
  void write(Writer& out) const override;

 private:
  double variance_;
  Vector slopes_;
};

constexpr VariancePrior noise_variance_prior{-4, 3.5, 0, 0, -1, 0};
/// For noise that may vary with this many inputs, or none.
std::shared_ptr<const Hyperprior> learned_noise_prior(Index inputs);

}  // namespace bayeschaos
