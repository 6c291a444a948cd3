// Many outputs from a few latent functions.
//
//   curve = shapes * (1, scores),    output = curve(place of its position under the timing)
//
// The latent functions are the numbers of the timing and then the scores. Without an alignment
// there is no timing, and the curve has one node for each output. It may be a logarithm.
#pragma once

#include <optional>
#include <vector>

#include "mixing/alignment.hpp"

namespace bayeschaos {

/// (points, outputs) Values, and the standard deviations of the halves of a normal law about them.
struct Spread {
  Matrix value;
  Matrix below;
  Matrix above;
};

struct Field {
  Index size() const { return static_cast<Index>(outputs.size()); }
  Index timings() const { return alignment ? alignment->size() : 0; }
  Index scores() const { return shapes.cols() - 1; }
  Index latents() const { return timings() + scores(); }

  /// (points, outputs) From (points, latents). The rest is added `deviate` times.
  Matrix operator()(const Matrix& latent, double deviate = 0) const;
  /// The same for independent errors in the latent functions. It leaves out the rest.
  Spread spread(const Matrix& latent, const Matrix& std) const;
  /// Whether its scale has a value for all of these (runs, the model's outputs).
  bool takes(const Matrix& y) const {
    return !logarithm || !(y(Eigen::indexing::all, outputs).array() <= 0).any();
  }
  /// Of the outputs at these places in `outputs`.
  Field only(const std::vector<Index>& places) const;

  std::vector<Index> outputs;
  /// Its first latent function, among those of the model.
  Index first = 0;
  /// How many of its latent functions are each fitted alone. The others are small, and one group.
  Index alone = 0;
  Matrix shapes;  ///< (nodes, 1 + scores)
  bool logarithm = false;
  std::optional<Alignment> alignment;
  /// (outputs, or empty if they lie along no axis) As the alignment measures them.
  Vector positions;
  /// Whether the outputs are in the same unit.
  bool one_quantity = true;
  /// (outputs) The standard deviation of what the shapes leave out, and of filled gaps.
  Vector rest;
  /// (outputs) Values are kept within these. They are equal for an output that does not vary.
  Vector lowest;
  Vector highest;
  /// The bounds that the runs show.
  Range bounds;
  /// The rows of runs that are taken to have diverged.
  std::vector<Index> doubted;
  /// (nodes) With an alignment, how much resampling has blurred the curves. Like the rest, it is
  /// added `deviate` times, since it does not average away over the inputs.
  Vector blur = {};
  /// (nodes, scores) Shapes whose scores have independent errors, of the scores' own sizes. The
  /// model sets them; if they are empty, the shapes themselves serve.
  Matrix error_shapes = {};
};

}  // namespace bayeschaos
