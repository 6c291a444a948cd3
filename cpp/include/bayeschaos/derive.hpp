// Posteriors of other quantities, from the same latent functions and with no new fit.
//
// They have all the statistics of a fit. They cannot be updated or saved: do that to the fit.
#pragma once

#include <functional>

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

/// Of a function from (points, outputs) to (points, labels.outputs), such as a curve's peak. It may
/// be called from any thread, and its values must be finite.
Posterior derive(const Posterior& posterior, const std::function<Matrix(const Matrix&)>& function,
                 Labels labels);

/// Of `count` consecutive outputs. It keeps the series that lie wholly among them.
Posterior select_outputs(const Posterior& posterior, Index first, Index count);

/// Of the one series that it has, at these (positions, dimensions) within the range of its own.
Posterior at_positions(const Posterior& posterior, const Matrix& positions);

/// A curve at other positions, by the cubic pieces that fields use. It is level beyond its ends.
Vector resample(const Vector& positions, const Vector& values, const Vector& others);

}  // namespace bayeschaos
