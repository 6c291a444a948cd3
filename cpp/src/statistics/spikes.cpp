#include "statistics/spikes.hpp"

#include "noise/heavy_tail.hpp"
#include "statistics/attribution.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The chance of each of the spikes at a point, in one draw.
double spike_chance(const Doubt& doubt, Index draw, Random& random) {
  return spike_rate(draw, random) / static_cast<double>(doubt.runs);
}

}  // namespace

void add_spikes(const Model& model, const Decomposition& decomposition, PartialVariances& shares) {
  for (const Doubt& doubt : model.doubts()) {
    const Matrix misses = model.misses_of(doubt.rows, doubt.outputs);
    const Eigen::RowVectorXd sums = misses.colwise().sum();
    const Eigen::RowVectorXd squares = misses.colwise().squaredNorm();
    const FunctionPart& part = model.mean_parts()[doubt.group];
    const Attribution attribution(part.basis, part.coefficients);
    Random random(model.problem().options.seed, Stream::remainder, doubt.outputs[0]);
    for (Index draw = 0; draw < shares.mean.rows(); ++draw) {
      const double chance = spike_chance(doubt, draw, random);
      if (chance == 0) continue;
      const Eigen::RowVectorXd slots =
          attribution.draw(decomposition, random).head(decomposition.slots);
      shares.mean(draw, doubt.outputs) += chance * sums;
      shares.variance(draw, doubt.outputs) += chance * squares;
      if (shares.summed.size() > 0) shares.summed.row(draw) += chance * squares.sum() * slots;
      for (Index k = 0; k < misses.cols() && shares.slots.size() > 0; ++k)
        shares.slots.row(draw).segment(doubt.outputs[k] * decomposition.slots,
                                       decomposition.slots) += chance * squares[k] * slots;
    }
  }
}

void add_spikes(const Doubt& doubt, const Matrix& misses, Index draw, Random& random,
                Matrix& values) {
  const double expected =
      spike_chance(doubt, draw, random) * static_cast<double>(values.rows() * misses.rows());
  for (auto left = static_cast<Index>(expected + random.uniform()); left > 0; --left)
    values(random.below(values.rows()), doubt.outputs) += misses.row(random.below(misses.rows()));
}

Estimate with_medians(const Estimate& drawn) {
  return drawn.with_moments(
      Vector::NullaryExpr(drawn.size(),
                          [&](Index k) { return order_statistic(drawn.draws().col(k), 0.5); }),
      drawn.std());
}

Estimate estimate_of(const Model& model, Matrix draws, Range range, Index each) {
  const Estimate drawn(std::move(draws), range);
  Vector values = drawn.value();
  std::vector<bool> skewed(model.outputs());
  for (Index output = 0; output < model.outputs(); ++output) {
    const GroupState& state = model.locate(output).first.state;
    skewed[output] = model.is_mixed(output) || !state.doubted.empty() || state.scale.curved() ||
                     model.is_random(output);
  }
  const bool any = std::count(skewed.begin(), skewed.end(), true) > 0;
  for (Index k = 0; k < values.size() && any; ++k) {
    if ((each == 0 || skewed[k / each % model.outputs()]) && !std::isnan(values[k]))
      values[k] = order_statistic(drawn.draws().col(k), 0.5);
  }
  return drawn.with_moments(std::move(values), drawn.std());
}

}  // namespace bayeschaos
