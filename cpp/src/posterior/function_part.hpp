// The part of a Function that belongs to one group of outputs.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/function.hpp"

namespace bayeschaos {

/// From the standardised columns that are fitted to the outputs: offset + columns * loadings,
/// and for a single output, its warp.
struct OutputMap {
  std::vector<Index> outputs;
  Eigen::RowVectorXd offset;
  Matrix loadings;  ///< (columns, outputs)
  Warp warp = {};
};

/// A sum of cosines in the standardised inputs, too quick for the basis to follow.
struct Waves {
  Matrix frequencies;  ///< (inputs, waves)
  Eigen::RowVectorXd phases;
  Matrix amplitudes;  ///< (waves, columns)
};

struct FunctionPart {
  std::shared_ptr<const OutputMap> map;
  Basis basis;
  Matrix coefficients;  ///< (terms, columns)
  Waves waves;
};

}  // namespace bayeschaos
