// The runs cannot say whose the remainder is, so each draw makes its own guess: a few sets of
// inputs share it unevenly. Inputs that matter are likelier, but any may have been overlooked.
#pragma once

#include "bayeschaos/basis.hpp"
#include "statistics/shares.hpp"
#include "support/random.hpp"

namespace bayeschaos {

class Attribution {
 public:
  /// `mean` is (terms, columns).
  Attribution(const Basis& basis, const Matrix& mean);

  /// (slots + 1) The share of the remainder that falls in each slot, and then their whole, 1.
  Eigen::RowVectorXd draw(const Decomposition& decomposition, Random& random) const;

 private:
  std::vector<Factor> draw_inputs(Random& random) const;

  Vector chances_;  // Cumulative.
};

}  // namespace bayeschaos
