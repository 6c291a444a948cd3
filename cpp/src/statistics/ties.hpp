// Between its bounds, an output may take one value with a probability of its own, as a count does.
// A draw only comes near that value, from either side, so a threshold at it or just beyond is moved
// on past the draw's error.
#pragma once

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

class Ties {
 public:
  Ties(const Posterior& posterior, const Execution& execution);

  /// By so many of the fit's errors: up, or for a `side` of -1, down.
  double moved(double threshold, Index output, double errors, double spread, double side = 1) const;

 private:
  Eigen::ArrayXd errors_;
  std::vector<std::vector<double>> values_;  // Of each output, rising, between the infinities.
  bool discrete_ = false;
};

}  // namespace bayeschaos
