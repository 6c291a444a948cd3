// Values for the cells that runs lack, from the runs that are like them.
//
// Each column is regressed on the runs' principal components and inputs, over the runs that have
// it, and the components are then found again. Along a curve it is the steps between columns that
// are regressed, so that what is filled in joins what was seen.
#pragma once

#include "bayeschaos/types.hpp"

namespace bayeschaos {

using Mask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

/// `values` is (runs, columns), with a first guess where it is not `known`. `t` has the runs'
/// inputs, and `weights` are as in Components.
void complete(Matrix& values, const Mask& known, const Matrix& t, const Vector& weights,
              bool ordered);

}  // namespace bayeschaos
