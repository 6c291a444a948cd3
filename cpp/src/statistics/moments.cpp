#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {
namespace {

// The one Gaussian that a group is under the user's prior with no noise to learn, if its moments
// have closed forms; otherwise null.
const GaussianPosterior* single_gaussian(const Model& model, const Group& group) {
  constexpr Index dense_terms = 2000;
  const Component& component = *group.members[0].component;
  const bool single = model.study().options.prior && !model.study().inputs.dependent() &&
                      group.members.size() == 1 && component.basis().size() <= dense_terms;
  return single ? component.coefficients() : nullptr;
}

// Puts closed forms in place of the draws' moments wherever there are any.
template <class ClosedForm>
Estimate refined(const Model& model, const Estimate& drawn, ClosedForm closed_form) {
  Vector value = drawn.value();
  Vector std = drawn.std();
  for (const Group& group : model.groups()) {
    if (const GaussianPosterior* gaussian = single_gaussian(model, group)) {
      const Index output = group.state.outputs[0];
      std::tie(value[output], std[output]) = closed_form(*gaussian);
    }
  }
  return drawn.with_moments(std::move(value), std::move(std));
}

}  // namespace

Estimate Posterior::mean(const Execution& execution) const {
  Estimate drawn = refined(
      *model_, Estimate(model_->input_shares(execution).mean),
      [](const GaussianPosterior& gaussian) {
        const Matrix constant = Vector::Unit(gaussian.mean().rows(), 0).transpose();
        return std::pair(gaussian.mean()(0, 0), std::sqrt(gaussian.variance_of(constant)[0]));
      });
  if (inputs().dependent()) return drawn;
  Vector constants(outputs());
  for (const FunctionPart& part : model_->mean_parts()) {
    constants(part.map->outputs) =
        part.map->offset + part.coefficients.row(0).lazyProduct(part.map->loadings);
  }
  const bool normal =
      std::all_of(model_->groups().begin(), model_->groups().end(),
                  [&](const Group& group) { return single_gaussian(*model_, group) != nullptr; });
  return normal ? Estimate(constants, drawn.std()) : drawn.with_moments(constants, drawn.std());
}

// For coefficients N(m, S), the sum of squares has mean m'm + tr S and variance 2 tr S^2 + 4 m'Sm.
Estimate Posterior::variance(const Execution& execution) const {
  return refined(*model_, Estimate(model_->input_shares(execution).variance, not_negative),
                 [](const GaussianPosterior& gaussian) {
                   const Index size = gaussian.mean().rows() - 1;
                   const Vector m = gaussian.mean().col(0).tail(size);
                   const Matrix s = gaussian.covariance().bottomRightCorner(size, size);
                   return std::pair(
                       m.squaredNorm() + std::max(0.0, s.trace()),
                       std::sqrt(2 * s.squaredNorm() + 4 * std::max(0.0, m.dot(s * m))));
                 });
}

Estimate Posterior::std(const Execution& execution) const {
  return Estimate(model_->input_shares(execution).variance.cwiseSqrt(), not_negative);
}

}  // namespace bayeschaos
