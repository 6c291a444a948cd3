// An output that grows with a heavy-tailed input lacks the moments that the input lacks. No sample
// of points can show that.
#pragma once

#include "posterior/model.hpp"

namespace bayeschaos {

/// (outputs) An estimate of a moment of order 1 or 2, made infinite where it is. A mean that is
/// infinite in both directions is NaN.
Estimate with_infinities(const Model& model, const Estimate& drawn, int order);

}  // namespace bayeschaos
