// Runs that are doubted may be real spikes: see noise/heavy_tail.hpp. A spike is too rare to be
// expected at any one point, so it counts only in statistics over the inputs' law.
#pragma once

#include "posterior/model.hpp"
#include "statistics/shares.hpp"

namespace bayeschaos {

/// To draws of the moments and their shares.
void add_spikes(const Model& model, const Decomposition& decomposition, PartialVariances& shares);

/// To (points, outputs) values over the inputs' law, as the rare points that they are. `misses` is
/// Model::misses_of.
void add_spikes(const Doubt& doubt, const Matrix& misses, Index draw, Random& random,
                Matrix& values);

/// From (draws, quantities), which go round the outputs with `each` for every one; or if that is 0,
/// are of all at once. Spikes, or the tails of a warp in a few draws, would swamp a mean over the
/// draws. So where a run is in doubt or the output has a warp, the value is their median.
Estimate estimate_of(const Model& model, Matrix draws, Range range = {}, Index each = 1);
/// With the median of its draws as each value.
Estimate with_medians(const Estimate& drawn);

}  // namespace bayeschaos
