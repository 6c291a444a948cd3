#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "posterior/model.hpp"
#include "quadrature/expansion.hpp"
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
    if (gaussian == nullptr || !model.orthonormal(group)) continue;
    const Index output = group.state.outputs[0];
    const double unit = group.map->loadings(0, 0);
    std::tie(value[output], std[output]) =
        closed_form(unit * gaussian->mean().col(0), unit * unit * gaussian->covariance());
  }
  return drawn.with_moments(std::move(value), std::move(std));
}

}  // namespace

Estimate Posterior::mean(const Execution& execution) const {
  Estimate drawn = refined(*model_, estimate_of(*model_, model_->input_shares(execution).mean, {}),
                           [](const Vector& mean, const Matrix& covariance) {
                             return std::pair(mean[0], std::sqrt(std::max(covariance(0, 0), 0.0)));
                           });
  Vector constants = drawn.value();
  for (std::size_t k = 0; k < model_->groups().size(); ++k) {
    if (!model_->orthonormal(model_->groups()[k])) continue;
    const FunctionPart& part = model_->mean_parts()[k];
    constants(part.map->outputs) =
        part.map->mix(Expansion(part.basis)(part.coefficients).topRows(1)).row(0);
  }
  const bool normal =
      std::all_of(model_->groups().begin(), model_->groups().end(), [&](const Group& group) {
        return model_->orthonormal(group) && model_->single_gaussian(group) != nullptr;
      });
  return normal ? Estimate(constants, drawn.std()) : drawn.with_moments(constants, drawn.std());
}

// For coefficients N(m, S), the sum of squares has mean m'm + tr S and variance 2 tr S^2 + 4 m'Sm.
Estimate Posterior::variance(const Execution& execution) const {
  return refined(
      *model_, estimate_of(*model_, model_->input_shares(execution).variance, not_negative),
      [](const Vector& mean, const Matrix& covariance) {
        const Index size = mean.size() - 1;
        const Vector m = mean.tail(size);
        const Matrix s = covariance.bottomRightCorner(size, size);
        return std::pair(m.squaredNorm() + std::max(0.0, s.trace()),
                         std::sqrt(2 * s.squaredNorm() + 4 * std::max(0.0, m.dot(s * m))));
      });
}

Estimate Posterior::std(const Execution& execution) const {
  return estimate_of(*model_, model_->input_shares(execution).variance.cwiseSqrt(), not_negative);
}

}  // namespace bayeschaos
