#include "bayeschaos/sobol.hpp"

#include <limits>

#include "posterior/model.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Slots [first, first + count) of each output, over its variance.
Estimate fractions(const Model& model, const Shares& shares, Index first, Index count) {
  const Index slots = shares.slots.cols() / model.outputs();
  Matrix draws(shares.slots.rows(), model.outputs() * count);
  for (Index output = 0; output < model.outputs(); ++output) {
    auto block = draws.middleCols(output * count, count);
    block = shares.slots.middleCols(output * slots + first, count).array().colwise() /
            shares.variance.col(output).array();
    if (model.report(output).constant) block.setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  return Estimate(std::move(draws), {0, 1});
}

Indices halves(const Model& model, const Shares& shares, Index count) {
  return {fractions(model, shares, 0, count), fractions(model, shares, count, count)};
}

}  // namespace

Indices Sobol::each(const Execution& execution) const {
  return halves(*model_, model_->input_shares(execution), model_->study().inputs.size());
}

Indices Sobol::group(const std::vector<Index>& inputs, const Execution& execution) const {
  const Index size = model_->study().inputs.size();
  require(!inputs.empty(), "a group needs at least one input");
  std::vector<bool> members(size, false);
  for (const Index input : inputs) {
    require(input >= 0 && input < size, "there is no input ", input, " among ", size);
    members[input] = true;
  }
  return halves(*model_, draw_shares(*model_, group_of(members), execution), 1);
}

Estimate Sobol::pairs(const Execution& execution) const {
  const Question question = each_pair(model_->study().inputs.size());
  return fractions(*model_, draw_shares(*model_, question, execution), 0, question.slots);
}

}  // namespace bayeschaos
