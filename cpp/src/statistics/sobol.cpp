#include "bayeschaos/sobol.hpp"

#include <utility>

#include "posterior/model.hpp"
#include "statistics/spikes.hpp"
#include "support/message.hpp"

namespace bayeschaos {

// Slots [first, first + count) of each output, over its variance.
Estimate Sobol::fractions(const PartialVariances& shares, Index first, Index count) const {
  const Index outputs = model_->outputs();
  if (aggregated_ && shares.summed.size() > 0) {
    const Eigen::ArrayXd wholes = shares.variance.rowwise().sum();
    return Estimate(Matrix(shares.summed.middleCols(first, count).array().colwise() / wholes),
                    {0, 1});
  }
  require(shares.slots.size() > 0, "the indices of ", outputs,
          " outputs are too many to draw at once; ask for ",
          shares.summed.size() > 0 ? "the aggregated ones, for " : "",
          "groups, or for fewer outputs");
  const Index slots = shares.slots.cols() / outputs;
  const Index results = aggregated_ ? 1 : outputs;
  Matrix parts = Matrix::Zero(shares.slots.rows(), results * count);
  Matrix wholes = Matrix::Zero(shares.slots.rows(), results);
  for (Index output = 0; output < outputs; ++output) {
    if (model_->is_constant(output)) continue;
    parts.middleCols(output % results * count, count) +=
        shares.slots.middleCols(output * slots + first, count);
    wholes.col(output % results) += shares.variance.col(output);
  }
  // A constant output leaves 0 / 0, which is NaN.
  for (Index k = 0; k < results; ++k)
    parts.middleCols(k * count, count).array().colwise() /= wholes.col(k).array();
  return estimate_of(*model_, std::move(parts), {0, 1}, aggregated_ ? 0 : count);
}

Indices Sobol::each(const Execution& execution) const {
  const PartialVariances& shares = model_->input_shares(execution);
  const Index size = model_->problem().inputs.size();
  return {fractions(shares, 0, size), fractions(shares, size, size)};
}

Estimate Sobol::shapley(const Execution& execution) const {
  const Index size = model_->problem().inputs.size();
  return fractions(model_->input_shares(execution), 2 * size, size);
}

Estimate Sobol::scatter(const Execution& execution) const {
  const PartialVariances& shares = model_->input_shares(execution);
  Matrix parts = shares.scatter.size() > 0
                     ? shares.scatter
                     : Matrix::Zero(shares.variance.rows(), shares.variance.cols());
  if (aggregated_)
    return estimate_of(
        *model_, parts.rowwise().sum().cwiseQuotient(shares.variance.rowwise().sum()), {0, 1}, 0);
  return estimate_of(*model_, parts.cwiseQuotient(shares.variance), {0, 1});
}

Indices Sobol::group(const std::vector<Index>& inputs, const Execution& execution) const {
  const Index size = model_->problem().inputs.size();
  require(!inputs.empty(), "a group needs at least one input");
  std::vector<bool> members(size, false);
  for (const Index input : inputs) {
    require(input >= 0 && input < size, "there is no input ", input, " among ", size);
    members[input] = true;
  }
  const PartialVariances shares = draw_shares(*model_, group_of(members), execution);
  return {fractions(shares, 0, 1), fractions(shares, 1, 1)};
}

Estimate Sobol::pairs(const Execution& execution) const {
  const Inputs& inputs = model_->problem().inputs;
  require(!inputs.dependent(),
          "with dependent inputs a pair has no share of its own; use a group, or Shapley effects");
  const Decomposition decomposition = each_pair(inputs.size());
  return fractions(draw_shares(*model_, decomposition, execution), 0, decomposition.slots);
}

bool Sobol::within_limit(const Execution& execution) const {
  const PartialVariances& shares = model_->input_shares(execution);
  return shares.slots.size() > 0 || (aggregated_ && shares.summed.size() > 0);
}

Sobol Sobol::aggregated() const {
  Sobol sobol = *this;
  sobol.aggregated_ = true;
  return sobol;
}

}  // namespace bayeschaos
