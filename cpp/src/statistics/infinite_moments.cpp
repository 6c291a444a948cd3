#include "statistics/infinite_moments.hpp"

#include <set>

namespace bayeschaos {
namespace {

// Whether |x|^order times the density has not begun to fall, far out on this side of the score.
bool lacks_moment(const Law& law, int order, double side) {
  const auto weight = [&](double z) {
    return order * std::log(std::abs(law.from_score(side * z) - law.from_score(0))) - z * z / 2;
  };
  return law.definition().kind == LawDefinition::Kind::heavy_density && weight(6) > weight(5);
}

// Those that some term is linear in, and not only in their scores.
std::set<Index> unbent_inputs(const Model& model) {
  std::set<Index> inputs;
  for (const FunctionPart& part : model.mean_parts()) {
    for (const Combination& combination : part.basis.combinations()) {
      for (Index i = 0; i < combination.weights.size() && is_unbent_input(combination); ++i) {
        if (combination.weights[i] != 0) inputs.insert(i);
      }
    }
  }
  return inputs;
}

}  // namespace

// The predictor is tried far out in each such tail, at some values of the other inputs.
Estimate with_infinities(const Model& model, const Estimate& drawn, int order) {
  // In standard deviations of the runs, for each spread of the input.
  constexpr double least_slope = 1e-3;
  Vector value = drawn.value();
  Vector std = drawn.std();
  const Inputs& inputs = model.problem().inputs;
  for (const Index i : unbent_inputs(model)) {
    const Law& law = inputs.law(i);
    for (const double side : {-1.0, 1.0}) {
      if (!lacks_moment(law, order, side)) continue;
      Points x = inputs.sample(8);
      x.col(i).setConstant(law.from_score(5 * side));
      const Matrix near = model.mean_function()(x, {1});
      x.col(i).setConstant(law.from_score(6 * side));
      const double spreads =
          std::abs(x(0, i) - law.from_score(5 * side)) / (law.from_score(2) - law.from_score(-2));
      const Matrix slopes = (model.mean_function()(x, {1}) - near) / spreads;
      for (Index output = 0; output < value.size(); ++output) {
        const double unit = model.typical_spread(output);
        for (const double slope : slopes.col(output)) {
          if (!(std::abs(slope) > least_slope * unit)) continue;
          value[output] += order == 1 ? std::copysign(HUGE_VAL, slope) : HUGE_VAL;
          std[output] = HUGE_VAL;
        }
      }
    }
  }
  return drawn.with_moments(std::move(value), std::move(std));
}

}  // namespace bayeschaos
