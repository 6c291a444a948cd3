// The problem that a mixed model's latent functions are fitted to.
#pragma once

#include "posterior/model.hpp"

namespace bayeschaos {

/// Its outputs are those that are passed, and then each field's latent functions, whose (runs,
/// latents) values and names are given. It has the problem's options.
Problem latent_problem(const Problem& problem, const Mixing& mixing, const Matrix& values,
                       const std::vector<std::string>& names);

}  // namespace bayeschaos
