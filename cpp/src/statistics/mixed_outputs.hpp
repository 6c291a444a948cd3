// What the Posterior's methods of the same names do for a mixed model.
#pragma once

#include "posterior/model.hpp"

namespace bayeschaos::mixed {

Estimate predict(const Posterior& posterior, const PointsRef& x, const Execution& execution);
Estimate predict(const Posterior& posterior, const std::vector<Functional>& functionals,
                 const Execution& execution);
/// Only its correlations are right.
Points predict_covariance(const Posterior& posterior, const PointsRef& x,
                          const Execution& execution);
LeaveOneOut leave_one_out(const Posterior& posterior, const Execution& execution);
/// From the latent functions' noise, and their (points, latents) values there.
Estimate noise(const Model& model, const Estimate& latent, const Matrix& values);

}  // namespace bayeschaos::mixed
