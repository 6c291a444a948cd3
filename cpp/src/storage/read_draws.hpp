// The saved draws of the hyperparameters.
#pragma once

#include "inference/hyperparameters.hpp"
#include "posterior/study.hpp"
#include "storage/bytes.hpp"

namespace bayeschaos {

/// Throws std::invalid_argument unless the study can be conditioned with it.
Hyperparameters read_hyperparameters(Reader& in, const Study& study, bool learns_noise);

}  // namespace bayeschaos
