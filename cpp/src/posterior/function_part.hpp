// The part of a Function that belongs to one group of outputs.
#pragma once

#include <memory>

#include "bayeschaos/basis.hpp"
#include "mixing/output_map.hpp"

namespace bayeschaos {

/// A sum of cosines in the inputs' standard variables, for what a draw's basis leaves out.
struct Waves {
  Matrix frequencies;  ///< (inputs, waves)
  Eigen::RowVectorXd phases;
  Matrix amplitudes;  ///< (waves, columns)
};

/// For the posterior mean, this is the whole description of the predictor.
struct FunctionPart {
  std::shared_ptr<const OutputMap> map;
  Basis basis;
  Matrix coefficients;  ///< (basis.size, columns)
  Waves waves;
};

}  // namespace bayeschaos
