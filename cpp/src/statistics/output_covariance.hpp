// The joint law of several outputs at each of some points, on the scales of their warps.
#pragma once

#include <cstdint>
#include <vector>

#include "posterior/model.hpp"

namespace bayeschaos {

struct OutputCovariance {
  Points mean;        ///< (points, outputs)
  Points covariance;  ///< (points * outputs, outputs)
};

/// If `brief`, from a few members of each mixture.
OutputCovariance output_covariance(const Model& model, const std::vector<Index>& outputs,
                                   const PointsRef& x, bool brief, const Execution& execution);

}  // namespace bayeschaos
