// The form of a field, and its latent values at the runs.
//
// The forms that are tried are the outputs as they are, their logarithm, and each of those aligned
// by timings of growing size. The one that best predicts runs left out is kept.
#pragma once

#include "bayeschaos/execution.hpp"
#include "fields/field_runs.hpp"
#include "mixing/field.hpp"

namespace bayeschaos {

constexpr Index most_scores = 200;

struct LearnedField {
  /// Its outputs are counted from 0, and its limits are those that the runs show.
  Field field;
  Matrix latent;  ///< (runs, latents)
};

/// Unless it may `transform`, the field is linear.
LearnedField learn_field(const FieldRuns& runs, bool transform, const Execution& execution);

/// With the form of a field of the same outputs, and its first `kept` latent functions. What those
/// leave of the runs gives up to `most` others.
LearnedField field_like(const Field& base, Index kept, Index most, const FieldRuns& runs);

/// (runs) The error of each when it is left out, for outputs taken as they are.
Vector screened_errors(const FieldRuns& runs);

}  // namespace bayeschaos
