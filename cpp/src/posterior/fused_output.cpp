#include "posterior/fused_output.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "functionals/responses.hpp"
#include "posterior/inherit.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

std::vector<double> key_of(const Functional& functional) {
  std::vector<double> key;
  for (const Functional::Part& part : functional.parts) {
    key.push_back(part.weight);
    for (const Action& action : part.actions)
      key.insert(key.end(), {static_cast<double>(action.kind), static_cast<double>(action.order),
                             action.from, action.to});
  }
  return key;
}

// Repeats share their remainder, which would average away if they were kept apart.
std::vector<Observation> merged_observations(const Study& study, Index output) {
  std::map<std::vector<double>, Observation> merged;
  for (std::size_t k = 0; k < study.options.observations.size(); ++k) {
    const Observation& given = study.options.observations[k];
    if (given.output != output) continue;
    const double size = typical_size(study.inputs, given.functional);
    const Observation next{(1 / size) * given.functional, given.value / size, given.std / size};
    const auto [place, added] = merged.try_emplace(key_of(next.functional), next);
    if (added) continue;
    Observation& old = place->second;
    const double both = std::hypot(old.std, next.std);
    require(both > 0 || std::abs(old.value - next.value) <= 1e-9 * std::abs(old.value),
            "observation ", k,
            " repeats an earlier one with another value, but both are exact; give their std");
    if (both == 0) continue;
    old.value += std::pow(old.std / both, 2) * (next.value - old.value);
    old.std *= next.std / both;
  }
  std::vector<Observation> observations;
  observations.reserve(merged.size());
  for (auto& entry : merged) observations.push_back(std::move(entry.second));
  return observations;
}

// Whether it is a weighted mean of values, and so says at what level the output lies.
bool is_average(const Functional& functional) {
  double sum = 0;
  for (const Functional::Part& part : functional.parts) sum += std::abs(part.weight);
  return std::abs(level_of(functional)) > 0.99 * sum;
}

// Runs far larger than the cheaper simulator's are in other units, however few they are.
double size_ratio(const Sites& sites, const Inherited& inherited) {
  if (sites.size() == 0) return 1;
  const double overall = std::hypot(inherited.centre, inherited.spread) * std::sqrt(sites.size());
  const double there = dense::length(inherited.variation_at(sites.x).array() + inherited.centre);
  const double ratio = dense::length(sites.y) / std::max({there, 0.1 * overall, 1e-150});
  return ratio > 5 ? ratio : 1;
}

}  // namespace

FusedOutput::FusedOutput(const Study& study, Index output, const Execution& execution)
    : study_(&study),
      output_(output),
      runs_(study, {output}),
      sites_(runs_.sites),
      observations_(merged_observations(study, output)) {
  if (has_functionals() || !study.options.prior)
    inherited_ = inherit(study, output, false, execution);
}

void FusedOutput::set_warp(const Warp& warp, const Execution& execution) {
  if (warp.identity() != warp_.identity() && study_->untransformed_cheaper)
    inherited_ = inherit(*study_, output_, !warp.identity(), execution);
  warp_ = warp;
  sites_ = warped(runs_.sites, warp);
}

Index FusedOutput::rows() const {
  return runs_.sites.size() + (!runs_.sites.slopes.array().isNaN()).count() +
         static_cast<Index>(observations_.size());
}

bool FusedOutput::is_equation() const {
  const auto differentiates = [](const Observation& observation) {
    const std::vector<Functional::Part>& parts = observation.functional.parts;
    return std::any_of(parts.begin(), parts.end(),
                       [](const Functional::Part& part) { return !is_level(part); });
  };
  return sites_.size() == 0 && !inherited_ &&
         std::any_of(observations_.begin(), observations_.end(), differentiates);
}

bool FusedOutput::is_plain() const {
  const FitOptions& options = study_->options;
  if (inherited_) return false;
  if (runs_.constant[0] && runs_.sites.size() >= 3 && unit(offset()) <= 1e-14 * std::abs(offset()))
    return true;
  return !has_functionals() && !options.smoothness && !options.ridge && !options.coregional;
}

double FusedOutput::offset() const {
  const Sites& sites = sites_;
  const std::optional<Cheaper>& cheaper = study_->options.cheaper;
  if (inherited_ && !(cheaper && cheaper->discrepancy)) return inherited_->centre;
  if (sites.size() > 0) {
    Vector shifted = sites.y.array() - sites.y(0, 0);
    if (cheaper && cheaper->scale) shifted -= *cheaper->scale * inherited_->variation_at(sites.x);
    return sites.y(0, 0) + shifted.mean();
  }
  double sum = 0;
  double count = 0;
  for (const Observation& observation : observations_) {
    if (!is_average(observation.functional)) continue;
    sum += observation.value / level_of(observation.functional);
    ++count;
  }
  if (count > 0) return sum / count;
  return cheaper ? cheaper->scale.value_or(1) * inherited_->centre : 0;
}

// Runs show the spread best. Each other source counts only while there are few of the better ones.
double FusedOutput::unit(double offset) const {
  const Sites& sites = sites_;
  std::vector<double> departures;
  double freedom = std::max(sites.observations() - 1, 0.0);
  for (Index site = 0; site < sites.size() && !runs_.constant[0]; ++site)
    departures.push_back(sites.y(site, 0) - sites.y.mean());
  for (const double deviation : sites.scatter.deviations.reshaped())
    departures.push_back(deviation);
  const auto few = [&] {
    return freedom < 3 ||
           std::all_of(departures.begin(), departures.end(), [](double d) { return d == 0; });
  };
  if (few()) {
    for (const auto& slopes : sites.slopes.rowwise()) {
      departures.push_back(dense::length(slopes.array().isNaN().select(0, slopes).transpose()));
      freedom += slopes.array().isNaN().all() ? 0 : 1;
    }
  }
  if (few() && inherited_) {
    departures.push_back(inherited_->spread * size_ratio(sites, *inherited_));
    ++freedom;
  }
  const bool still_few = few();
  for (const Observation& observation : observations_) {
    const double departure = observation.value - offset * level_of(observation.functional);
    if (!still_few || departure == 0) continue;
    departures.push_back(departure);
    ++freedom;
  }
  const double spread =
      dense::length(Vector::Map(departures.data(), static_cast<Index>(departures.size())));
  return std::hypot(spread / std::sqrt(std::max(freedom, 1.0)),
                    sites.size() > 0 ? std::sqrt(sites.known_variance.minCoeff()) : 0);
}

GroupState FusedOutput::first_state() const {
  const double centre = offset();
  double spread = unit(centre);
  if (spread == 0) spread = centre == 0 ? 1 : std::abs(centre);
  return {{output_},
          Eigen::RowVectorXd::Constant(1, centre),
          Eigen::RowVectorXd::Constant(1, spread),
          {},
          {},
          warp_};
}

OutputPlan FusedOutput::plan(const GroupState& state, const Source* source) const {
  const std::optional<Cheaper>& cheaper = study_->options.cheaper;
  OutputPlan plan;
  plan.source = source;
  plan.unknowns = {source != nullptr && !is_equation() && learns_remainder(*study_, runs_),
                   runs_.learns_noise,
                   false,
                   true,
                   inherited_ && rows() > 3,
                   study_->inputs.size()};
  plan.rows = rows();
  plan.flipped = flipped_;
  plan.slopes = runs_.sites.slopes.size() > 0;
  if (!inherited_) return plan;
  plan.inherits = true;
  plan.fixed_scale = cheaper && cheaper->discrepancy ? cheaper->scale : 1;
  if (inherited_->spread > 1e-100 * state.unit[0])
    plan.natural_scale = state.unit[0] / inherited_->spread;
  const Sites& sites = sites_;
  if (sites.size() > 2)
    plan.opposed = inherited_->variation_at(sites.x).dot(
                       (sites.y.array() - sites.y.mean()).matrix().col(0)) < 0;
  return plan;
}

Facts FusedOutput::facts(const GroupState& state, std::optional<Index> rows,
                         const Execution& execution) const {
  Sites sites = standardised(runs_.sites, state);
  std::vector<Observation> observations = observations_;
  for (Observation& observation : observations) {
    observation.value =
        (observation.value - state.offset[0] * level_of(observation.functional)) / state.unit[0];
    observation.std /= state.unit[0];
    if (rows) observation.value = canonical(observation.value);
    if (rows) observation.std = canonical(observation.std);
  }
  if (rows) {
    make_canonical(sites);
    Random random(study_->options.seed, Stream::subset, output_);
    keep_rows(sites, observations, *rows, random);
  }
  const std::vector<bool> entangled(study_->inputs.size(), study_->options.ridge.has_value());
  return {study_->inputs,   std::move(sites), observations, entangled,
          inherited_.get(), state.unit[0],    execution};
}

}  // namespace bayeschaos
