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

/// The same posterior, with statistics over other laws of the same inputs, in the same order. If
/// those leave the range that it was fitted for, by up to that range, its runs are fitted again for
/// both. Unlike the others here, the result of a fit can be updated and saved.
Posterior under(const Posterior& posterior, const Inputs& laws, const Execution& execution = {});

/// Of `count` consecutive outputs. It keeps the series that lie wholly among them.
Posterior select_outputs(const Posterior& posterior, Index first, Index count);

/// Of the one series that it has, at these (positions, dimensions) within the range of its own.
Posterior at_positions(const Posterior& posterior, const Matrix& positions);

/// A curve at other positions, by the cubic pieces that fields use. It is level beyond its ends.
Vector resample(const Vector& positions, const Vector& values, const Vector& others);

}  // namespace bayeschaos
