// The chaos kernel: every product of orthonormal polynomials in a map's coordinates, up to a top
// degree in each, with independent coefficients whose variances are a spectrum.
#pragma once

#include "basis/spectrum.hpp"
#include "parts/kernel.hpp"
#include "transforms/input_map.hpp"

namespace bayeschaos {

class ChaosKernel final : public Kernel {
 public:
  static constexpr const char* name = "chaos";

  ChaosKernel(Spectrum spectrum, InputMap map)
      : spectrum_(std::move(spectrum)), map_(std::move(map)) {}

  const Spectrum& spectrum() const { return spectrum_; }
  const InputMap& map() const { return map_; }

  std::vector<Features> features(const Rows& rows, Listing listing) const override;
  std::unique_ptr<Covariance> covariance(const Rows& rows) const override;
  Vector fine_detail(Index inputs) const override;
  std::string tag() const override { return name; }
  void write(Writer& out) const override;

 private:
  Spectrum spectrum_;
  InputMap map_;
};

/// In at most so many coordinates.
Spectrum read_spectrum(Reader& in, Index most_inputs);

}  // namespace bayeschaos
