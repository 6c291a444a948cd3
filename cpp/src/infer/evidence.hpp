// The energy of a structure: minus the log posterior density of its coordinates, with its gradient.
//
// With the structure's charge it is that of the rows in their own units, constants and Jacobians
// included, so that structures can be compared by it.
#pragma once

#include <memory>

#include "infer/structure.hpp"
#include "mixing/coregional.hpp"
#include "solve/component.hpp"
#include "solve/marginal.hpp"

namespace bayeschaos {

/// A workspace for one thread.
class Evidence {
 public:
  Evidence(Structure structure, const Execution& execution);
  Evidence(const Evidence&) = delete;
  Evidence& operator=(const Evidence&) = delete;

  /// Infinite where it cannot be computed.
  double energy(const Vector& z, Vector& gradient);

  /// These are about the last point, whose energy must be finite. What a group saw, standardised.
  const Seen& seen(std::size_t group) const { return groups_[group].seen; }
  /// The overall variance, which is 1 unless it is integrated out.
  double scale() const { return 1 / precision_; }
  /// (sites) Each site's distance from what the other rows predict, as a root sum of squares over
  /// the outputs: in the standardised output, and in standard deviations.
  struct Misses {
    Vector sizes;
    Vector scores;
  };
  Misses misses(std::size_t group) const;
  /// The posterior of a group under the parts at z, which must be that point.
  Component component(std::size_t group, const Vector& z) const;

 private:
  struct Work {
    std::vector<std::unique_ptr<Contribution>> contributions;
    const WarpPrior* warp = nullptr;
    Structure::Place warp_place{};
    Structure::Place loadings_place{};
    Seen seen;
    Vector variances;
    // Over its own rows; and in a coregional fit, over those that draw on its shared kernels.
    Sum own;
    Sum shared;
    Adjoint by_own;
    Adjoint by_shared;
  };

  bool coregional() const { return groups_.size() > 1; }
  bool add_group(std::size_t q, const Vector& z);
  Vector row_loadings(std::size_t c, const Vector& z) const;
  void join(const Vector& z);
  void split(const Vector& z, Vector& gradient);
  void pull_back(std::size_t q, const Vector& z, Vector& gradient);
  double warp_slope(std::size_t q, const Vector& z, Index coordinate) const;

  Structure structure_;
  Structure::Layout layout_;
  Execution execution_;
  Chained chain_;
  std::vector<Work> groups_;
  Marginal marginal_;
  Censored censored_;
  Sum whole_;
  Adjoint by_whole_;
  double precision_ = 1;  // Twice the derivative of the energy in the misfit.
};

/// Each has a workspace of its own.
Objective energy_of(const Structure& structure, const Execution& execution);

}  // namespace bayeschaos
