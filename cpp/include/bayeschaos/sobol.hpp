// The posterior of Sobol' indices.
//
// In one draw, an index is the sum of the squared coefficients of some terms, over the sum for all
// but the constant. The remainder is in both sums, and each draw credits it to other inputs,
// because the runs cannot tell whose it is. Estimates run output after output, and are NaN for an
// output that does not vary.
//
// With dependent inputs the same conditional variances are estimated by sampling. The first-order
// index then includes what an input explains through its correlations, and the total index leaves
// out what others could explain in its place, so it may be the smaller of the two.
#pragma once

#include <memory>
#include <vector>

#include "bayeschaos/estimate.hpp"
#include "bayeschaos/execution.hpp"

namespace bayeschaos {

class Model;
struct PartialVariances;

struct Indices {
  Estimate first;  ///< The share of the variance that the inputs explain on their own.
  Estimate total;  ///< The share that they take any part in.
};

class Sobol {
 public:
  explicit Sobol(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  /// (outputs * inputs) Of each input.
  Indices each(const Execution& execution = {}) const;
  /// (outputs * inputs) Shapley effects: shares that sum to 1, even for dependent inputs.
  Estimate shapley(const Execution& execution = {}) const;
  /// (outputs) The share of a random simulator's scatter, which is in no other; the Shapley effects
  /// sum
  /// to the rest.
  Estimate scatter(const Execution& execution = {}) const;
  /// (outputs) Of several inputs taken as one.
  Indices group(const std::vector<Index>& inputs, const Execution& execution = {}) const;
  /// (outputs * pairs) What each pair explains beyond its two first-order indices, in the order
  /// (0, 1), (0, 2), (1, 2), (0, 3) ... Only for independent inputs.
  Estimate pairs(const Execution& execution = {}) const;
  /// For all outputs as one: shares of the sum of their variances.
  Sobol aggregated() const;
  /// Whether there are few enough outputs and inputs for `each` and `shapley`. If not, they throw.
  bool within_limit(const Execution& execution = {}) const;

 private:
  Estimate fractions(const PartialVariances& shares, Index first, Index count) const;

  std::shared_ptr<const Model> model_;
  bool aggregated_ = false;
};

}  // namespace bayeschaos
