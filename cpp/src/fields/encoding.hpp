// From the runs of a field to the values of its latent functions at them: the inverse of Field.
#pragma once

#include "fields/completion.hpp"
#include "fields/field_runs.hpp"
#include "mixing/field.hpp"

namespace bayeschaos {

/// The runs at the nodes of an alignment, or at their own outputs if there is none.
struct Resampled {
  Resampled(const FieldRuns& runs, const std::optional<Alignment>& alignment,
            const Matrix& timings);

  Matrix values;  ///< (runs, nodes) A first guess where they are not known.
  Mask known;
  Vector cells;  ///< (nodes) How many of the runs' cells lie next to each.
};

/// A field as it is built up, with its runs' latent values.
class Encoding {
 public:
  /// With the form's alignment and scale, and no shape but the mean. `timings` is (runs, timings).
  Encoding(const FieldRuns& runs, Field form, Matrix timings);

  /// Adds these shapes, with the scores that meet the runs best.
  void add_shapes(const Matrix& shapes);
  /// Adds principal components of what is left, as in Components, and gives their variances. The
  /// outputs count by their part in the field's error, or if `evenly`, all alike.
  Vector add_components(Index most, double negligible, bool evenly = false);

  Field field;
  Matrix latent;  ///< (runs, latents)

 private:
  void append(const Matrix& shapes, const Matrix& scores);

  Matrix residuals_;  // (runs, nodes)
  Vector weights_;    // (nodes) With these, a variance is a mean over the field's cells.
  Vector spreads_;    // (nodes)
};

}  // namespace bayeschaos
