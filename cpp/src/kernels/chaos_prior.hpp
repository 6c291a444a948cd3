// The prior of a chaos kernel.
#pragma once

#include <optional>

#include "kernels/aliasing.hpp"
#include "kernels/spectrum_prior.hpp"
#include "transforms/input_map.hpp"

namespace bayeschaos {

/// The coordinates are the spectrum's, and then the map's.
struct ChaosPrior final : Hyperprior {
  static constexpr int highest_degree = 48;
  static int first_degree(Index coordinates) {
    return coordinates <= 4 ? 8 : coordinates <= 30 ? 6 : 4;
  }

  ChaosPrior(Inputs inputs, SpectrumPrior spectrum, MapPrior map = {})
      : inputs(std::move(inputs)), spectrum(std::move(spectrum)), map(std::move(map)) {}

  /// With these top degrees, or as near as the laws and the design allow.
  std::shared_ptr<ChaosPrior> with_degrees(const std::vector<int>& tops) const;
  /// The top degrees, raised in each coordinate whose highest terms so many rows can still show.
  std::vector<int> visible_degrees(const Vector& z, double variance, double unexplained,
                                   Index rows) const;
  /// About as many terms as rows can be resolved. This is the share of the next in rank.
  double next_share(const Vector& z, Index rows) const;

  Index size() const override { return spectrum.size() + map.size(); }
  Vector start(Start kind) const override;
  Vector carry_over(const Hyperprior& other, const Vector& z) const override;
  Vector step_scales() const override;
  double penalty(const Vector& z, VectorRef by_z) const override;
  double cost() const override;
  std::unique_ptr<Contribution> contribution(const Data& data, const Rows& rows,
                                             const Execution& execution) const override;
  void decode(const Vector& z, double variance, const DrawNumber* number,
              Parts& parts) const override;

  Inputs inputs;
  SpectrumPrior spectrum;
  MapPrior map;
  /// If the basis is fixed, its terms in the map's coordinates.
  std::optional<IndexSet> terms;
  /// The design, if the coordinates are the inputs.
  std::optional<Aliasing> aliasing;
};

}  // namespace bayeschaos
