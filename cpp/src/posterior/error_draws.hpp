// One output's whole mixture, as draws of its departure from the mean that is reported.
#pragma once

#include "bayeschaos/basis.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {

/// On the scale of the output's warp. Spikes are left out: a normal law would put them everywhere.
struct ErrorDraws {
  Polynomial mean;
  Basis basis;
  Matrix root;       ///< (basis.size, draws) Each over the root of their number.
  double remainder;  ///< The variance of all that is left out.
  /// The part of that which vanishes at the runs, and is small near them.
  double distant;
  /// The mean's warp with each member's own straight ends, if those are sampled.
  std::vector<Warp> ends = {};
};

struct ErrorSize {
  Index draws;
  Index terms;        ///< At most.
  double negligible;  ///< The share of the variance that may be left out in any case.
  /// If above 0, each member's boundaries are moved by a normal step of this size in each input.
  double shift = 0;
};

ErrorDraws error_draws(const Model& model, Index output, ErrorSize size, Seed seed,
                       const Execution& execution);

}  // namespace bayeschaos
