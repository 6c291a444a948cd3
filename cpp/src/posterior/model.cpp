#include "posterior/model.hpp"

#include <algorithm>
#include <utility>

#include "posterior/scatter.hpp"
#include "rows/periods.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

std::vector<FunctionPart> without_warps(std::vector<FunctionPart> parts) {
  for (FunctionPart& part : parts) {
    if (!part.map->scale.warped()) continue;
    OutputMap map = *part.map;
    map.scale.warps.clear();
    part.map = std::make_shared<const OutputMap>(std::move(map));
  }
  return parts;
}

// The small scores of a field are one group, whose errors are correlated alike at every point.
Mixing with_error_shapes(Mixing mixing, const Model& latent) {
  for (Field& field : mixing.fields) {
    const Group& group = latent.locate(field.first + field.latents() - 1).first;
    if (group.size() == 1) continue;
    Matrix covariance = Matrix::Zero(group.size(), group.size());
    for (const Member& member : group.members)
      dense::add_gram(covariance, member.scale.expectation(),
                      dense::product(member.map->loadings.transpose(), member.scale.root));
    const Vector variances = covariance.diagonal().cwiseMax(1e-300);
    const Matrix root = dense::jittered_cholesky(covariance, 1e-10 * variances) *
                        variances.cwiseSqrt().cwiseInverse().asDiagonal();
    field.error_shapes = field.shapes.rightCols(field.scores());
    field.error_shapes.rightCols(group.size()) =
        dense::product(field.shapes.rightCols(group.size()), root);
  }
  return mixing;
}

Problem with_laws(Problem problem, const Inputs& laws) {
  problem.inputs = laws;
  return problem;
}

}  // namespace

Model::Model(Problem problem, std::vector<Group> groups, std::vector<FunctionPart> mean_parts)
    : problem_(std::move(problem)),
      places_(outputs()),
      groups_(std::move(groups)),
      mean_parts_(std::move(mean_parts)),
      mean_function_(mean_parts_),
      fitted_mean_(without_warps(mean_parts_)),
      warps_(outputs()) {
  for (const Group& group : groups_) {
    for (Index k = 0; k < group.size(); ++k) {
      warps_[group.state.outputs[k]] = group.state.scale.warp(k);
      places_[group.state.outputs[k]] = {&group - groups_.data(), k};
    }
  }
  if (problem_.wrapped.size() == 0) return;
  const Matrix values = fitted_mean_(
      problem_.inputs.sample(std::clamp<Index>(2'000'000 / outputs(), 100, 2000)), {1});
  centres_ = Vector::NullaryExpr(outputs(), [&](Index k) {
    return warps_[k].periodic ? circular_mean(values.col(k), problem_.output(k).period, 0) : 0;
  });
}

Model::Model(Problem problem, std::shared_ptr<const Model> latent, Mixing mixing, bool view)
    : problem_(std::move(problem)),
      latent_(std::move(latent)),
      mixing_(std::make_shared<const Mixing>(with_error_shapes(std::move(mixing), *latent_))),
      view_(view),
      places_(outputs()),
      mean_function_(mixed(latent_->mean_function())),
      fitted_mean_(mean_function_),
      warps_(outputs()),
      centres_(Vector::Zero(outputs())) {
  if (mixing_->derivation) return;
  for (std::size_t k = 0; k < mixing_->passed.size(); ++k) {
    const Index output = mixing_->passed[k];
    const Index from = mixing_->passed_from[k];
    places_[output] = {-1, from};
    warps_[output] = latent_->warps_[from];
    if (warps_[output].periodic) centres_[output] = latent_->centres_[from];
  }
  for (const Field& field : mixing_->fields) {
    for (Index k = 0; k < field.size(); ++k) {
      const Index output = field.outputs[k];
      const Range declared = problem_.output(output).bounds;
      places_[output] = {&field - mixing_->fields.data(), k};
      warps_[output].bounds = {std::max(declared.lowest, field.bounds.lowest),
                               std::min(declared.highest, field.bounds.highest)};
      if (!warps_[output].valid()) warps_[output].bounds = declared;
    }
  }
}

Model::Model(const std::shared_ptr<const Model>& base, const Inputs& laws)
    : Model(with_laws(base->problem_, laws), base->latent_ ? base->latent_ : base,
            base->whole_mixing(), base->view_) {
  base_ = base;
}

bool Model::is_random(Index output) const {
  if (!is_mixed(output) || !mixing_->derivation) return locate(output).first.runs.random;
  return any_random();
}

bool Model::any_random() const {
  return std::any_of(groups().begin(), groups().end(), [&](const Group& group) {
    const std::vector<Index>& own = group.state.outputs;
    return group.runs.random && (!mixing_ || std::any_of(own.begin(), own.end(), [&](Index k) {
             return mixing_->uses(k);
           }));
  });
}

void Model::check_mean() const {
  require(
      !mixing_ || !mixing_->curved,
      "this is derived from a random simulator by a function that is not linear, so its mean at "
      "a point is not that function of the simulator's mean. Average what `simulate` gives, or "
      "apply the function to the runs and fit those");
}

const Scatter& Model::scatter() const {
  if (latent_) return latent_->scatter();
  std::call_once(scatter_once_, [&] { scatter_ = std::make_shared<const Scatter>(*this); });
  return *scatter_;
}

std::pair<Index, Index> Model::place_of(Index output) const {
  require(output >= 0 && output < outputs(), "there is no output ", output, " among ", outputs());
  return places_[output];
}

bool Model::is_mixed(Index output) const { return place_of(output).first >= 0 && mixing_; }

Index Model::lead(Index output) const {
  const auto [field, place] = place_of(output);
  if (!mixing_) return output;
  if (field < 0) return place;
  return mixing_->fields.empty() ? mixing_->passed_from[0] : mixing_->fields[field].first;
}

Warp Model::about_mean(Index output, Warp warp) const {
  const double half = problem_.output(output).period / 2;
  if (warp.periodic) warp.bounds = {centres_[output] - half, centres_[output] + half};
  return warp;
}

std::vector<std::vector<Index>> Model::partition() const {
  std::vector<std::vector<Index>> sets;
  sets.reserve(groups().size());
  for (const Group& group : groups()) sets.push_back(group.state.outputs);
  return sets;
}

std::vector<std::vector<Index>> Model::followers() const {
  std::vector<std::vector<Index>> sets(groups().size());
  for (Index k = 0; k < outputs(); ++k) sets[latent().places_[lead(k)].first].push_back(k);
  return sets;
}

std::pair<const Group&, Index> Model::locate(Index output) const {
  const auto [group, place] = latent().places_[lead(output)];
  return {groups()[group], place};
}

bool Model::is_constant(Index output) const {
  if (!is_mixed(output)) return locate(output).first.runs.constant[locate(output).second];
  if (mixing_->derivation) return false;
  const auto [field, place] = places_[output];
  return mixing_->fields[field].lowest[place] == mixing_->fields[field].highest[place];
}

Vector Model::run_values(Index output) const {
  const auto [group, place] = locate(output);
  if (!is_mixed(output)) return group.runs.sites.y.col(place);
  Vector values = Vector::Constant(group.runs.sites.size(), std::nan(""));
  for (Index row = 0; row < problem_.y.rows(); ++row) {
    if (const Index site = group.runs.site_of_row[row]; site >= 0)
      values[site] = problem_.y(row, output);
  }
  const auto end =
      std::remove_if(values.begin(), values.end(), [](double y) { return std::isnan(y); });
  return values.head(end - values.begin());
}

double Model::typical_spread(Index output) const {
  const auto [group, place] = locate(output);
  if (!is_mixed(output)) return group.state.scale.safe_unit()[place] * typical_slope(output);
  const Vector values = run_values(output);
  const double spread =
      values.size() > 1 ? dense::length(values.array() - values.mean()) / std::sqrt(values.size())
                        : 0;
  return spread > 0 ? spread : 1;
}

Mixing Model::whole_mixing() const {
  return mixing_ ? *mixing_ : Mixing{natural_order(outputs()), natural_order(outputs()), {}, {}, 0};
}

Index Model::levels() const {
  const std::optional<Cheaper>& cheaper = problem_.options.cheaper;
  return 1 + (cheaper ? cheaper->posterior.model().levels() : 0);
}

bool Model::orthonormal(const Group& group) const {
  const auto plain = [](const Member& member) {
    return member.component->basis().combinations().empty();
  };
  return !mixing_ && !problem_.inputs.dependent() && !group.state.scale.warped() &&
         std::all_of(group.members.begin(), group.members.end(), plain);
}

bool Model::warped() const {
  return mixing_ || std::any_of(groups_.begin(), groups_.end(),
                                [](const Group& group) { return group.state.scale.warped(); });
}

bool Model::has_field() const { return mixing_ || static_cast<Index>(groups_.size()) < outputs(); }

// A derivation is taken to follow all that it is given.
std::vector<Doubt> Model::doubts() const {
  std::vector<Doubt> all;
  const auto add = [&](std::vector<Index> outputs, const std::vector<Index>& rows, Index group) {
    if (rows.empty() || outputs.empty()) return;
    if (mixing_ && mixing_->derivation) outputs = natural_order(this->outputs());
    const auto same = [&](const Doubt& other) {
      return other.outputs == outputs && other.rows == rows;
    };
    if (std::any_of(all.begin(), all.end(), same)) return;
    all.push_back({std::move(outputs), rows, static_cast<std::size_t>(group),
                   groups()[group].runs.sites.size() + static_cast<Index>(rows.size())});
  };
  for (const Group& group : groups_)
    add(group.state.outputs, group.state.doubted, &group - groups_.data());
  if (!mixing_) return all;
  for (const Doubt& doubt : latent_->doubts()) {
    std::vector<Index> outputs;
    for (std::size_t k = 0; k < mixing_->passed.size(); ++k) {
      if (latent_->places_[mixing_->passed_from[k]].first == static_cast<Index>(doubt.group))
        outputs.push_back(mixing_->passed[k]);
    }
    add(std::move(outputs), doubt.rows, static_cast<Index>(doubt.group));
  }
  for (const Field& field : mixing_->fields)
    add(field.outputs, field.doubted, latent_->places_[field.first].first);
  return all;
}

Matrix Model::misses_of(const std::vector<Index>& rows, const std::vector<Index>& outputs) const {
  const Matrix values = mean_function_(Points(problem_.x(rows, Eigen::indexing::all)), {1});
  Matrix misses = problem_.y(rows, outputs) - values(Eigen::indexing::all, outputs);
  for (Index k = 0; k < misses.cols(); ++k) {
    const double period = problem_.output(outputs[k]).period;
    for (double& miss : misses.col(k))
      miss = std::isnan(miss) ? 0 : period > 0 ? nearest_turn(miss, 0, period) : miss;
  }
  return misses;
}

const Component* Model::single_gaussian(const Group& group) const {
  constexpr Index dense_terms = 2000;
  const Component& component = *group.members[0].component;
  const bool chosen = !mixing_ && problem_.prior_is_given() &&
                      component.rest() <= component.solution().floor() &&
                      component.basis().bumps().empty();
  return chosen && group.members.size() == 1 && component.basis().size() <= dense_terms ? &component
                                                                                        : nullptr;
}

const PartialVariances& Model::input_shares(const Execution& execution) const {
  const std::scoped_lock lock(mutex_);
  if (!input_shares_)
    input_shares_ = draw_shares(*this, each_input(problem_.inputs.size()), execution);
  return *input_shares_;
}

}  // namespace bayeschaos
