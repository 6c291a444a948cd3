// The entries of `probability` and `quantile` that lie too far out for plain sampling.
#pragma once

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// Draws for each entry of the estimate that is rare, or all but certain; empty for the others.
using RareDraws = std::vector<Vector>;

/// `above` and `below` are (arguments, outputs).
RareDraws rare_probabilities(const Posterior& posterior, const Matrix& above, const Matrix& below,
                             const Execution& execution);
RareDraws rare_quantiles(const Posterior& posterior, const Vector& probabilities,
                         const Execution& execution);

/// (draws, entries) Those, and for the other entries, the draws that `plain` gives if any needs it.
Matrix with_plain_draws(const RareDraws& found, const std::function<Matrix()>& plain);

}  // namespace bayeschaos
