// One output's whole mixture, as draws of its departure from the mean that is reported.
#pragma once

#include "posterior/model.hpp"

namespace bayeschaos {

/// On the scale of the output's warp. Spikes are left out: a normal law would put them everywhere.
struct ErrorDraws {
  Basis basis;
  Matrix root;       ///< (terms, draws) Each over the root of their number.
  double remainder;  ///< The variance of all that is left out.
};

struct ErrorSize {
  Index draws;
  Index terms;        ///< At most.
  double negligible;  ///< The share of the variance that may be left out in any case.
};

ErrorDraws error_draws(const Model& model, Index output, ErrorSize size, Seed seed,
                       const Execution& execution);

}  // namespace bayeschaos
