#include <algorithm>
#include <cmath>

#include "statistics/attribution.hpp"
#include "statistics/share_designs.hpp"
#include "support/order.hpp"

namespace bayeschaos {

namespace {

// A variance far above the runs' own lies in a tail that they never saw, and that a warp's straight
// end, a limit or the points cut short. Half the draws add some more, as from an event of one in a
// million.
void add_hidden_tail(const Group& group, Random& random, Shares& shares) {
  if (group.state.warp.identity() && !group.state.combines()) return;
  const Index output = group.state.outputs[0];
  const Eigen::ArrayXd y = group.runs.sites.y.array() - group.runs.sites.y.mean();
  const Vector variances = shares.variance.col(output);
  const double median = variances[falling_order(variances)[variances.size() / 2]];
  const double excess = std::log(median / y.square().mean()) - 1;
  if (!(excess > 0)) return;
  const double side = y.maxCoeff() > -y.minCoeff() ? 1 : -1;
  for (Index draw = 0; draw < variances.size(); ++draw) {
    const double more =
        median * std::expm1(0.4 * std::min(excess, 5.0) * std::clamp(random.normal(), 0.0, 2.5));
    shares.variance(draw, output) += more;
    shares.mean(draw, output) += side * std::sqrt(1e-6 * more);
  }
}

}  // namespace

Shares sampled_shares(const Model& model, const Question& question, const Execution& execution) {
  const Inputs& inputs = model.study().inputs;
  const auto design_of = [&](Index points, bool skewed) {
    return inputs.dependent() ? dependent_design(inputs, question, points)
                              : independent_design(inputs, question, points, skewed);
  };
  const Index points = affordable_points(model);
  const auto fine = design_of(points, model.warped());
  const auto coarse = design_of(points / 16, false);
  const Probed probed = run_probe(model,
                                  {3 + question.slots,
                                   [&](Random& random) { return coarse->point_set(random); },
                                   {},
                                   false,
                                   false,
                                   [&](Random& random) { return fine->point_set(random); },
                                   true},
                                  execution);
  const Index outputs = model.outputs();
  Shares shares{probed.draws.leftCols(outputs),
                probed.draws.middleCols(outputs, outputs).cwiseMax(0),
                Matrix(probed.draws.rows(), outputs * question.slots)};
  Random random(model.study().options.seed, Stream::functions);
  for (const Group& group : model.groups()) add_hidden_tail(group, random, shares);
  for (const FunctionPart& part : model.mean_parts()) {
    const Attribution attribution(part.basis, part.coefficients);
    for (Index draw = 0; draw < probed.draws.rows(); ++draw) {
      const Eigen::RowVectorXd remainder = attribution.draw(question, random).head(question.slots);
      for (const Index output : part.map->outputs) {
        const double whole = std::max(probed.draws(draw, 2 * outputs + output), 1e-300);
        Eigen::RowVectorXd slots =
            (probed.draws(draw, Eigen::seqN(3 * outputs + output, question.slots, outputs)) / whole)
                .cwiseMax(0)
                .cwiseMin(1);
        // Sampling error may have taken a Shapley effect below zero.
        auto shapley =
            slots.tail(question.kind == Question::Kind::each_input ? question.slots / 3 : 0);
        if (shapley.sum() > 0) shapley /= shapley.sum();
        shares.slots.row(draw).segment(output * question.slots, question.slots) =
            shares.variance(draw, output) * slots + probed.remainder(draw, output) * remainder;
      }
    }
  }
  shares.variance += probed.remainder;
  return shares;
}

}  // namespace bayeschaos
