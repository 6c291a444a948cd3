#include "statistics/spikes.hpp"

#include "noise/heavy_tail.hpp"
#include "statistics/attribution.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The chance of each of the spikes at a point, in one draw.
double spike_chance(const Group& group, Index draw, Random& random) {
  return spike_rate(draw, random) /
         static_cast<double>(group.runs.sites.size() +
                             static_cast<Index>(group.state.doubted.size()));
}

}  // namespace

void add_spikes(const Model& model, const Decomposition& decomposition, PartialVariances& shares) {
  for (std::size_t g = 0; g < model.groups().size(); ++g) {
    const Group& group = model.groups()[g];
    if (group.state.doubted.empty()) continue;
    const Matrix misses = model.misses_of_doubted(group);
    const Eigen::RowVectorXd sums = misses.colwise().sum();
    const Eigen::RowVectorXd squares = misses.colwise().squaredNorm();
    const Attribution attribution(model.mean_parts()[g].basis, model.mean_parts()[g].coefficients);
    Random random(model.problem().options.seed, Stream::remainder, group.state.outputs[0]);
    for (Index draw = 0; draw < shares.mean.rows(); ++draw) {
      const double chance = spike_chance(group, draw, random);
      if (chance == 0) continue;
      const Eigen::RowVectorXd slots =
          attribution.draw(decomposition, random).head(decomposition.slots);
      shares.mean(draw, group.state.outputs) += chance * sums;
      shares.variance(draw, group.state.outputs) += chance * squares;
      if (shares.summed.size() > 0) shares.summed.row(draw) += chance * squares.sum() * slots;
      for (Index k = 0; k < group.size() && shares.slots.size() > 0; ++k)
        shares.slots.row(draw).segment(group.state.outputs[k] * decomposition.slots,
                                       decomposition.slots) += chance * squares[k] * slots;
    }
  }
}

void add_spikes(const Group& group, const Matrix& misses, Index draw, Random& random,
                Matrix& values) {
  const double expected =
      spike_chance(group, draw, random) * static_cast<double>(values.rows() * misses.rows());
  for (auto left = static_cast<Index>(expected + random.uniform()); left > 0; --left)
    values.row(random.below(values.rows())) += misses.row(random.below(misses.rows()));
}

Estimate estimate_of(const Model& model, Matrix draws, Range range, Index each) {
  const Estimate drawn(std::move(draws), range);
  Vector values = drawn.value();
  std::vector<bool> skewed(model.outputs());
  for (const Group& group : model.groups()) {
    for (const Index output : group.state.outputs)
      skewed[output] = !group.state.doubted.empty() || group.state.scale.curved();
  }
  const bool any = std::count(skewed.begin(), skewed.end(), true) > 0;
  for (Index k = 0; k < values.size() && any; ++k) {
    if ((each == 0 || skewed[k / each % model.outputs()]) && !std::isnan(values[k]))
      values[k] = order_statistic(drawn.draws().col(k), 0.5);
  }
  return drawn.with_moments(std::move(values), drawn.std());
}

}  // namespace bayeschaos
