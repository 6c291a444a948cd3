// Points from which the shares of a function's variance can be estimated.
#pragma once

#include <memory>

#include "statistics/sampled_statistic.hpp"

namespace bayeschaos {

class ShareDesign {
 public:
  virtual ~ShareDesign() = default;
  /// Its statistic is the mean, the variance, the variance as the slots' points estimate it, and
  /// then the slots.
  virtual PointSet point_set(Random& random) const = 0;
};

/// These refer to their arguments. A set has a few times `points` points. A `brief`
/// one takes the Shapley effects from a few orders of the inputs.
std::unique_ptr<ShareDesign> dependent_design(const Inputs& inputs,
                                              const Decomposition& decomposition, Index points,
                                              bool brief);
std::unique_ptr<ShareDesign> independent_design(const Inputs& inputs,
                                                const Decomposition& decomposition, Index points,
                                                bool skewed);

}  // namespace bayeschaos
