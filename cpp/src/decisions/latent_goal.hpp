// A goal that is about all the outputs of a mixed model is planned for its latent functions, each
// weighted by how much it moves those outputs.
#pragma once

#include <optional>

#include "bayeschaos/suggest.hpp"

namespace bayeschaos {

/// Empty if the model is plain, or the goal is about one output.
std::optional<SuggestOptions> for_latent_functions(const Posterior& posterior,
                                                   const SuggestOptions& options);

}  // namespace bayeschaos
