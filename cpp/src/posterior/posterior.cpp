#include "bayeschaos/posterior.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "posterior/other_laws.hpp"
#include "posterior/projection.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {

Posterior::Posterior(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

const Inputs& Posterior::inputs() const { return model_->problem().inputs; }
Index Posterior::outputs() const { return model_->outputs(); }
const Labels& Posterior::labels() const { return model_->problem().options.labels; }
const Output& Posterior::output(Index output) const {
  model_->locate(output);
  return model_->problem().output(output);
}
const std::vector<Series>& Posterior::series() const { return model_->problem().options.series; }
Seed Posterior::seed() const { return model_->problem().options.seed; }
bool Posterior::coregional() const { return model_->problem().options.coregional; }
const Points& Posterior::x() const { return model_->problem().x; }
const Matrix& Posterior::y() const { return model_->problem().given_y(); }
Report Posterior::report(Index output) const { return model_->report(output); }
// The outputs of a group share their runs.
std::vector<Index> Posterior::failed() const {
  std::set<Index> rows;
  for (const std::vector<Index>& outputs : model_->followers()) {
    if (outputs.empty()) continue;
    for (const Index row : report(outputs[0]).failed) rows.insert(row);
  }
  return {rows.begin(), rows.end()};
}

std::vector<Polynomial> Posterior::projections(const std::vector<Index>& outputs,
                                               const Execution& execution) const {
  const auto is_sampled = [&, other = model_->has_other_laws()](Index output) {
    return other || model_->is_mixed(output);
  };
  std::vector<Index> mixed;
  std::copy_if(outputs.begin(), outputs.end(), std::back_inserter(mixed), is_sampled);
  const std::vector<Polynomial> together =
      mixed.empty() ? std::vector<Polynomial>()
                    : mixed_projections(inputs(), model_->latent().mean_function(),
                                        *model_->mixing(), mixed, execution);
  std::vector<Polynomial> all;
  all.reserve(outputs.size());
  auto next = together.begin();
  for (const Index output : outputs)
    all.push_back(is_sampled(output) ? *next++ : projection(output, execution));
  return all;
}

Polynomial Posterior::projection(Index output, const Execution& execution) const {
  if (model_->is_mixed(output) || model_->has_other_laws())
    return projections({output}, execution)[0];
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

Posterior Posterior::thinned(Index members) const {
  require(members > 0, "a mixture needs a member");
  if (model_->mixing() != nullptr) return *this;
  std::vector<Group> groups = model_->groups();
  for (Group& group : groups) {
    const std::vector<Member> all = std::exchange(group.members, {});
    const std::vector<Parts> draws = std::exchange(group.state.draws, {});
    for (const Index k : thin(static_cast<Index>(all.size()), members)) {
      group.members.push_back(all[k]);
      group.state.draws.push_back(draws[k]);
    }
    group.state.shortlist.reset();
  }
  return Posterior(
      std::make_shared<const Model>(model_->problem(), std::move(groups), model_->mean_parts()));
}

Posterior Posterior::update(const PointsRef& x, const Matrix& y, const Extras& extras, Refit refit,
                            const Execution& execution) const {
  require(!model_->is_view(),
          "this is a part of a fit, or derived from one; update the fit itself");
  // With the user's prior and no noise to learn, holding is exact.
  const FitOptions& options = model_->problem().options;
  const bool hold = refit == Refit::none ||
                    (options.prior && options.gradients.size() == 0 &&
                     std::all_of(model_->groups().begin(), model_->groups().end(),
                                 [](const Group& group) { return !group.runs.learns_noise; }));
  const Model& fitted = model_->base() != nullptr ? *model_->base() : *model_;
  const Inputs laws = covering(fitted.problem().inputs, x, y, options);
  const bool same = laws == fitted.problem().inputs;
  return Posterior(shown_under(build_model(fitted.problem().extended(laws, x, y, extras),
                                           hold && same ? &fitted : nullptr, execution),
                               inputs()));
}

}  // namespace bayeschaos
