#include "bayeschaos/posterior.hpp"

#include <algorithm>
#include <utility>

#include "posterior/model.hpp"
#include "posterior/projection.hpp"

namespace bayeschaos {

Posterior::Posterior(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

const Inputs& Posterior::inputs() const { return model_->problem().inputs; }
Index Posterior::outputs() const { return model_->outputs(); }
const Labels& Posterior::labels() const { return model_->problem().options.labels; }
const Output& Posterior::output(Index output) const {
  model_->locate(output);
  return model_->problem().output(output);
}
Seed Posterior::seed() const { return model_->problem().options.seed; }
bool Posterior::coregional() const { return model_->problem().options.coregional; }
const Points& Posterior::x() const { return model_->problem().x; }
const Matrix& Posterior::y() const { return model_->problem().given_y(); }
Report Posterior::report(Index output) const { return model_->report(output); }
Polynomial Posterior::projection(Index output, const Execution& execution) const {
  Polynomial mean = mean_function().polynomial(output);
  if (!mean.warp.periodic) return projection_of(mean, execution);
  const Warp turns = std::exchange(mean.warp, {});
  Polynomial continuous = projection_of(mean, execution);
  continuous.coefficients[0] = turns.physical(continuous.coefficients[0]);
  return continuous;
}

const Function& Posterior::mean_function() const { return model_->mean_function(); }

Matrix Posterior::operator()(const PointsRef& x, const Execution& execution) const {
  return mean_function()(x, execution);
}

Posterior Posterior::update(const PointsRef& x, const Matrix& y, const Extras& extras, Refit refit,
                            const Execution& execution) const {
  // With the user's prior and no noise to learn, holding is exact.
  const FitOptions& options = model_->problem().options;
  const bool hold = refit == Refit::none ||
                    (options.prior && options.gradients.size() == 0 &&
                     std::all_of(model_->groups().begin(), model_->groups().end(),
                                 [](const Group& group) { return !group.runs.learns_noise; }));
  return Posterior(build_model(model_->problem().extended(x, y, extras),
                               hold ? model_.get() : nullptr, execution));
}

}  // namespace bayeschaos
