#include "bayeschaos/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "posterior/model.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Range not_negative{0, std::numeric_limits<double>::infinity()};

// The one Gaussian that a group is under the user's prior with no noise to learn, or null.
const GaussianPosterior* single_gaussian(const Model& model, const Group& group) {
  constexpr Index dense_terms = 2000;
  const Component& component = *group.members[0].component;
  const bool single = model.study().options.prior && group.members.size() == 1 &&
                      component.basis().size() <= dense_terms;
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

Posterior::Posterior(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

const Inputs& Posterior::inputs() const { return model_->study().inputs; }
Index Posterior::outputs() const { return model_->outputs(); }
const Points& Posterior::x() const { return model_->study().x; }
const Matrix& Posterior::y() const { return model_->study().y; }
Report Posterior::report(Index output) const { return model_->report(output); }
const Function& Posterior::mean_function() const { return model_->mean_function(); }

Matrix Posterior::operator()(const PointsRef& x, const Execution& execution) const {
  return mean_function()(x, execution);
}

// The spread is taken about the value that is reported, so it also holds what that leaves out.
Estimate Posterior::predict(const PointsRef& x, const Execution& execution) const {
  const Points value = (*this)(x, execution);
  Points std(x.rows(), outputs());
  for (const Group& group : model_->groups()) {
    const OutputMap& map = *group.map;
    const Eigen::RowVectorXd unit = (group.state.unit.array() > 0).select(group.state.unit, 1);
    const Matrix loadings = map.loadings * unit.cwiseInverse().asDiagonal();
    std::vector<Eigen::RowVectorXd> scales;
    for (const Member& member : group.members) {
      scales.emplace_back(
          member.scale.expectation() *
          dense::row_squares(dense::product(loadings.transpose(), member.scale.root)));
    }
    parallel_ranges(x.rows(), 192, execution, [&](Index first, Index count) {
      const auto rows = Eigen::seqN(first, count);
      const Matrix centre =
          (value(rows, map.outputs).rowwise() - map.offset) * unit.cwiseInverse().asDiagonal();
      Matrix squares = Matrix::Zero(count, centre.cols());
      for (std::size_t k = 0; k < scales.size(); ++k) {
        const PointMoments moments =
            group.members[k].component->predict(x.middleRows(first, count));
        squares += (dense::product(moments.mean, loadings) - centre).cwiseAbs2() +
                   moments.variance.lazyProduct(scales[k]);
      }
      std(rows, map.outputs) =
          (squares / static_cast<double>(scales.size())).cwiseSqrt() * unit.asDiagonal();
    });
  }
  return {value.reshaped<Eigen::RowMajor>(), std.reshaped<Eigen::RowMajor>()};
}

Estimate Posterior::mean(const Execution& execution) const {
  const Estimate drawn = refined(
      *model_, Estimate(model_->input_shares(execution).mean),
      [](const GaussianPosterior& gaussian) {
        const Matrix constant = Vector::Unit(gaussian.mean().rows(), 0).transpose();
        return std::pair(gaussian.mean()(0, 0), std::sqrt(gaussian.variance_of(constant)[0]));
      });
  Vector constants(outputs());
  for (Index output = 0; output < outputs(); ++output)
    constants[output] = mean_function().polynomial(output).coefficients[0];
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

Estimate Posterior::noise(const Execution& execution) const {
  return Estimate(model_->input_shares(execution).noise.cwiseSqrt(), not_negative);
}

Posterior Posterior::update(const PointsRef& x, const Matrix& y, const Matrix& noise_std,
                            Refit refit, const Execution& execution) const {
  // With the user's prior and no noise to learn, holding is exact.
  const FitOptions& options = model_->study().options;
  const bool hold = refit == Refit::none ||
                    (options.prior &&
                     std::all_of(model_->groups().begin(), model_->groups().end(),
                                 [](const Group& group) { return group.members[0].noise == 0; }));
  return Posterior(build_model(model_->study().extended(x, y, noise_std),
                               hold ? model_.get() : nullptr, execution));
}

}  // namespace bayeschaos
