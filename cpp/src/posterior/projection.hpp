// The orthogonal projection of a fitted function onto polynomials in the inputs themselves, under
// their marginal laws. It is exact for terms and bumps. Through a warp or combinations, it is by
// least squares on a lattice, in up to a thousand terms.
#pragma once

#include "posterior/error_draws.hpp"

namespace bayeschaos {

/// Of the output itself, or if it has no warp, of just what it is.
Polynomial projection_of(const Polynomial& function, const Execution& execution);
/// The mean and its errors, in one basis. With a warp, the errors are taken as small.
ErrorDraws projection_of(const ErrorDraws& draws, const Inputs& laws, const Execution& execution);

/// Of outputs that are mixed from several latent functions, in one basis.
std::vector<Polynomial> mixed_projections(const Inputs& laws, const Function& latent,
                                          const Mixing& mixing, const std::vector<Index>& outputs,
                                          const Execution& execution);
/// What error_draws gives for such an output.
ErrorDraws mixed_error_draws(const Model& model, Index output, Index draws, Seed seed,
                             const Execution& execution);

}  // namespace bayeschaos
