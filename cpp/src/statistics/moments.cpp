#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "posterior/model.hpp"
#include "quadrature/expansion.hpp"
#include "quadrature/lattice.hpp"
#include "rows/periods.hpp"
#include "statistics/infinite_moments.hpp"
#include "statistics/sampled_statistic.hpp"
#include "statistics/spikes.hpp"

namespace bayeschaos {
namespace {

// Puts closed forms in place of the draws' moments wherever there are any.
template <class ClosedForm>
Estimate refined(const Model& model, const Estimate& drawn, ClosedForm closed_form) {
  Vector value = drawn.value();
  Vector std = drawn.std();
  for (const Group& group : model.groups()) {
    const Component* gaussian = model.single_gaussian(group);
    if (gaussian == nullptr || !model.orthonormal(group) || group.runs.random) continue;
    const Index output = group.state.outputs[0];
    const double unit = group.map->loadings(0, 0);
    std::tie(value[output], std[output]) =
        closed_form(unit * gaussian->mean().col(0), unit * unit * gaussian->covariance());
  }
  return drawn.with_moments(std::move(value), std::move(std));
}

// (draws, outputs) For a periodic output, its circular mean.
Matrix mean_draws(const Model& model, const Execution& execution) {
  Matrix draws = model.input_shares(execution).mean;
  if (model.problem().wrapped.size() == 0) return within_bounds(model, std::move(draws));
  const Inputs& inputs = model.problem().inputs;
  const Lattice lattice(affordable_points(model), inputs.size());
  const auto point_set = [&](Random& random) -> PointSet {
    return {place_in_order(inputs, natural_order(inputs.size()), lattice.normals(random)),
            [&](const Vector& values, Index output) -> Vector {
              const Warp warp = model.about_mean(output, model.warps()[output]);
              const auto [low, high] = warp.bounds;
              return Vector::Constant(
                  1, warp.periodic ? circular_mean(values, high - low, (low + high) / 2) : 0);
            }};
  };
  const Matrix circular = sample_statistic(model, {1, point_set, {}, true}, execution).draws;
  for (Index output = 0; output < draws.cols(); ++output) {
    for (Index k = 0; k < draws.rows() && model.warps()[output].periodic; ++k)
      draws(k, output) = circular(k % circular.rows(), output);
  }
  return within_bounds(model, std::move(draws));
}

}  // namespace
Estimate Posterior::mean(const Execution& execution) const {
  Estimate drawn = refined(*model_, estimate_of(*model_, mean_draws(*model_, execution), {}),
                           [](const Vector& mean, const Matrix& covariance) {
                             return std::pair(mean[0], std::sqrt(std::max(covariance(0, 0), 0.0)));
                           });
  Vector constants = drawn.value();
  for (std::size_t k = 0; k < model_->groups().size(); ++k) {
    if (!model_->orthonormal(model_->groups()[k]) || model_->groups()[k].runs.random) continue;
    const FunctionPart& part = model_->mean_parts()[k];
    constants(part.map->outputs) =
        part.map->mix(Expansion(part.basis)(part.coefficients).topRows(1)).row(0);
  }
  const bool normal =
      std::all_of(model_->groups().begin(), model_->groups().end(), [&](const Group& group) {
        return model_->orthonormal(group) && model_->single_gaussian(group) != nullptr;
      });
  return normal ? Estimate(constants, drawn.std())
                : with_infinities(*model_, drawn.with_moments(constants, drawn.std()), 1);
}

// For coefficients N(m, S), the sum of squares has mean m'm + tr S and variance 2 tr S^2 + 4 m'Sm.
Estimate Posterior::variance(const Execution& execution) const {
  return refined(
      *model_,
      with_infinities(
          *model_, estimate_of(*model_, model_->input_shares(execution).variance, not_negative), 2),
      [](const Vector& mean, const Matrix& covariance) {
        const Index size = mean.size() - 1;
        const Vector m = mean.tail(size);
        const Matrix s = covariance.bottomRightCorner(size, size);
        return std::pair(m.squaredNorm() + std::max(0.0, s.trace()),
                         std::sqrt(2 * s.squaredNorm() + 4 * std::max(0.0, m.dot(s * m))));
      });
}

Estimate Posterior::std(const Execution& execution) const {
  return with_infinities(
      *model_,
      estimate_of(*model_, model_->input_shares(execution).variance.cwiseSqrt(), not_negative), 2);
}

}  // namespace bayeschaos
