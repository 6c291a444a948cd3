#include <algorithm>
#include <cmath>

#include "statistics/attribution.hpp"
#include "statistics/share_designs.hpp"
#include "support/order.hpp"

namespace bayeschaos {

PartialVariances sampled_shares(const Model& model, const Decomposition& decomposition,
                                const Execution& execution) {
  const Inputs& inputs = model.problem().inputs;
  const auto design_of = [&](Index points, bool skewed, bool brief) {
    return inputs.dependent() ? dependent_design(inputs, decomposition, points, brief)
                              : independent_design(inputs, decomposition, points, skewed);
  };
  const Index points = affordable_points(model);
  const auto grows = [](const FunctionPart& part) {
    const std::vector<Combination>& all = part.basis.combinations();
    return std::any_of(all.begin(), all.end(), is_unbent_input);
  };
  const bool skewed =
      model.warped() || std::any_of(model.mean_parts().begin(), model.mean_parts().end(), grows);
  // A field has fewer points, but each input's index needs some.
  const Index least = std::min({260 * inputs.size(), Index{8191}, 2'000'000 / model.outputs()});
  const auto fine = design_of(std::max(points, least), skewed, false);
  const auto coarse = design_of(points / (model.mixing() != nullptr ? 8 : 16), skewed, true);
  const StatisticDraws sampled =
      sample_statistic(model,
                       {3 + decomposition.slots,
                        [&](Random& random) { return coarse->point_set(random); },
                        {},
                        false,
                        [&](Random& random) { return fine->point_set(random); },
                        true},
                       execution);
  const Index outputs = model.outputs();
  PartialVariances shares{sampled.draws.leftCols(outputs),
                          sampled.draws.middleCols(outputs, outputs).cwiseMax(0),
                          Matrix(sampled.draws.rows(), outputs * decomposition.slots)};
  Random random(model.problem().options.seed, Stream::functions);

  const std::vector<std::vector<Index>> followers = model.followers();
  for (std::size_t group = 0; group < followers.size(); ++group) {
    if (followers[group].empty()) continue;
    const FunctionPart& part = model.mean_parts()[group];
    const Attribution attribution(part.basis, part.coefficients);
    for (Index draw = 0; draw < sampled.draws.rows(); ++draw) {
      const Eigen::RowVectorXd remainder =
          attribution.draw(decomposition, random).head(decomposition.slots);
      for (const Index output : followers[group]) {
        const double whole = std::max(sampled.draws(draw, 2 * outputs + output), 1e-300);
        Eigen::RowVectorXd slots =
            (sampled.draws(draw, Eigen::seqN(3 * outputs + output, decomposition.slots, outputs)) /
             whole)
                .cwiseMax(0)
                .cwiseMin(1);
        // Sampling error may have taken a first-order index above its total, or a Shapley effect
        // below 0.
        if (!inputs.dependent() && decomposition.kind != Decomposition::Kind::each_pair) {
          const Index count = decomposition.kind == Decomposition::Kind::group ? 1 : inputs.size();
          slots.head(count) = slots.head(count).cwiseMin(slots.segment(count, count));
        }
        auto shapley = slots.tail(
            decomposition.kind == Decomposition::Kind::each_input ? decomposition.slots / 3 : 0);
        if (shapley.sum() > 0) shapley /= shapley.sum();
        shares.slots.row(draw).segment(output * decomposition.slots, decomposition.slots) =
            shares.variance(draw, output) * slots + sampled.remainder(draw, output) * remainder;
      }
    }
  }
  shares.variance += sampled.remainder;
  return shares;
}

}  // namespace bayeschaos
