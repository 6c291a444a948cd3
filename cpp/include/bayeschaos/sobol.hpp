// The posterior of Sobol' indices.
//
// In one draw, an index is the sum of the squared coefficients of some terms, over the sum for all
// but the constant. The remainder is in both sums, and each draw credits it to other inputs,
// because the runs cannot tell whose it is. Estimates run output after output, and are NaN for an
// output that does not vary.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/estimate.hpp"
#include "bayeschaos/execution.hpp"

namespace bayeschaos {

class Model;

struct Indices {
  Estimate first;  ///< The share of the variance that the inputs explain on their own.
  Estimate total;  ///< The share that they take any part in.
};

class Sobol {
 public:
  explicit Sobol(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  /// (outputs * inputs) Of each input.
  Indices each(const Execution& execution = {}) const;
  /// (outputs) Of several inputs taken as one.
  Indices group(const std::vector<Index>& inputs, const Execution& execution = {}) const;
  /// (outputs * pairs) What each pair explains beyond its two first-order indices, in the order
  /// (0, 1), (0, 2), (1, 2), (0, 3) ...
  Estimate pairs(const Execution& execution = {}) const;

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace bayeschaos
