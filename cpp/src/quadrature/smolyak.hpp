// Which tensor rules a grid is the sum of.
#pragma once

#include <vector>

#include "bayeschaos/quadrature.hpp"

namespace bayeschaos::quadrature {

/// One tensor rule. A factor's degree is its input's level; inputs not named are at level 0.
struct Summand {
  std::vector<Factor> levels;
  double coefficient;
};

struct TensorSum {
  /// For each input, the number of nodes at each level.
  std::vector<std::vector<int>> sizes;
  std::vector<Summand> summands;
};

/// Both refuse a grid that is too large, having only counted it.
TensorSum tensor_combination(const Inputs& inputs, const std::vector<int>& sizes);
TensorSum smolyak_combination(const Inputs& inputs, int level, Family family,
                              const Vector& importance);

}  // namespace bayeschaos::quadrature
