// The outputs of a group, which share one set of hyperparameters, as a few columns.
#pragma once

#include <vector>

#include "support/dense.hpp"
#include "transforms/output_scale.hpp"

namespace bayeschaos {

/// From the latent columns that are fitted to the outputs, which are the inverse warps of
/// scale.offset + columns * loadings.
struct OutputMap {
  std::vector<Index> outputs;
  OutputScale scale;
  Matrix loadings;  ///< (columns, outputs)

  /// (points, outputs) On the scales of the warps.
  Matrix mix(const Matrix& columns) const {
    return dense::product(columns, loadings).rowwise() + scale.offset;
  }
  /// (columns, outputs) To the standardised outputs.
  Matrix standard_loadings() const {
    return loadings * scale.safe_unit().cwiseInverse().asDiagonal();
  }
};

/// The standardised outputs as latent columns: orthonormal combinations of them that hold all the
/// runs. There are never more of those than runs.
struct Mixed {
  Mixed(const Data& data, const std::vector<Index>& outputs, const OutputScale& scale);

  std::shared_ptr<const OutputMap> map;
  Seen seen;
};

/// The outputs of a group that its hyperparameters are learned from: a few of those that vary.
std::vector<Index> telling_outputs(const Matrix& y, const std::vector<bool>& constant);
/// The number of independent outputs that the correlations of these amount to.
double independent_outputs(const Matrix& y);

}  // namespace bayeschaos
