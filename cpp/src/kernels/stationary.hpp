// A covariance of the user's choice: a product of one stationary correlation for each coordinate,
// each projected onto that coordinate's polynomials. What lies past their top degrees is white.
#pragma once

#include <optional>

#include "bayeschaos/beliefs.hpp"
#include "transforms/input_map.hpp"

namespace bayeschaos {

struct StationaryShape {
  Smoothness::Kind kind;
  InputMap map;
  /// (coordinates) A period of 0 is none.
  std::vector<int> top_degrees;
  Vector lengths;
  Vector periods;
  /// If the basis is fixed, its terms.
  std::optional<IndexSet> terms;
};

std::shared_ptr<const Kernel> stationary_kernel(const Inputs& inputs, double variance,
                                                StationaryShape shape);

/// The coordinates are a length that all share, each one's own, each period that is learned, and
/// then the map's.
class StationaryPrior final : public Hyperprior {
 public:
  StationaryPrior(Inputs inputs, const Smoothness& smoothness, MapPrior map,
                  std::optional<IndexSet> terms);

  /// The coordinates of the periods that are learned. Each is the logarithm of its period over half
  /// of its input's range.
  std::vector<Index> period_coordinates() const;

  Index size() const override { return map_start_ + map_.size(); }
  Vector start(Start kind) const override;
  Vector step_scales() const override { return Vector::Zero(size()); }
  double penalty(const Vector& z, VectorRef by_z) const override;
  double cost() const override;
  std::unique_ptr<Contribution> contribution(const Data& data, const Rows& rows,
                                             const Execution& execution) const override;
  void decode(const Vector& z, double variance, const DrawNumber* number,
              Parts& parts) const override;

 private:
  class Work;

  StationaryShape shape_at(const Vector& z) const;

  Inputs inputs_;
  StationaryShape given_;  // With NaN for a period that is learned.
  MapPrior map_;
  Index map_start_;
};

}  // namespace bayeschaos
