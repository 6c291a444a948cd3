// Whether the sources of a fused fit agree.
#include <cmath>
#include <optional>
#include <utility>

#include "bayeschaos/insights.hpp"
#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "rows/responses.hpp"

namespace bayeschaos {
namespace {

Estimate scale_of(const Group& group, Seed seed) {
  constexpr Index count = 960;
  const auto members = static_cast<Index>(group.members.size());
  Matrix draws(count, 1);
  Random random(seed, Stream::statistics);
  for (Index k = 0; k < members; ++k) {
    const Component& component = *group.members[k].component;
    const Index first = first_draw(k, members, count);
    const Index size = first_draw(k + 1, members, count) - first;
    draws.middleRows(first, size) =
        group.state.scale.unit[0] *
        (component.factor() + component.factor_errors(size, random).array());
  }
  return Estimate(std::move(draws));
}

// (outputs)
Vector typical_errors(const Posterior& posterior, const Points& x, const Execution& execution) {
  const Matrix std = posterior.predict(x, execution).std().reshaped(posterior.outputs(), x.rows());
  return Vector::NullaryExpr(
      std.rows(), [&](Index k) { return dense::length(std.row(k)) / std::sqrt(x.rows()); });
}

// With some of the problem's options taken away.
std::optional<Posterior> fit_with(const Problem& problem, const FitOptions& options,
                                  const Execution& execution) {
  try {
    return fit(problem.inputs, problem.x, problem.y, options, execution);
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // Too few runs: all else has been checked.
  }
}

double spread_of(const Vector& values) { return dense::length(values.array() - values.mean()); }

// Whether some run is far from what the cheaper simulator, unchanged, predicts for it.
bool misses_a_run(const Group& group) {
  const InheritedRows& at = *group.data->rows.inherited;
  const Index runs = group.data->sites.size();
  const double unit = group.state.scale.unit[0];
  const Eigen::ArrayXd variances =
      (dense::row_squares(inherited_errors(group.data->rows)) + at.rest).head(runs).array() /
          (unit * unit) +
      group.seen.known_variance.head(runs).array() + 1e-12;
  const Eigen::ArrayXd misses =
      group.seen.values.topRows(runs) - at.variation->topRows(runs) / unit;
  return (misses.square() > 16 * variances).any();
}

}  // namespace

std::vector<CheaperCheck> check_cheaper(const Posterior& posterior, const Execution& execution) {
  if (const auto& base = posterior.model().base()) return check_cheaper(Posterior(base), execution);
  const Problem& problem = posterior.model().problem();
  if (!problem.options.cheaper) return {};
  const Points x = problem.inputs.sample(
      std::clamp<Index>(2'000'000 / posterior.outputs(), 16, 256), problem.options.seed);
  const Matrix values = posterior.model().latent().fitted_mean(x, execution);
  const Vector errors = typical_errors(posterior, x, execution);
  FitOptions options = problem.options;
  options.cheaper.reset();
  const std::optional<Posterior> alone = fit_with(problem, options, execution);
  const Vector errors_alone =
      alone ? typical_errors(*alone, x, execution) : Vector::Constant(errors.size(), std::nan(""));
  std::vector<CheaperCheck> checks;
  for (Index k = 0; k < posterior.outputs(); ++k) {
    const Index lead = posterior.model().lead(k);
    if (k > 0 && lead == posterior.model().lead(k - 1)) {
      checks.push_back(checks.back());
      std::tie(checks.back().error, checks.back().error_alone) =
          std::pair(errors[k], errors_alone[k]);
      continue;
    }
    const Group& group = posterior.model().locate(k).first;
    const Estimate scale = scale_of(group, problem.options.seed);
    const double discrepancy =
        std::pow(spread_of(values.col(lead) -
                           scale.value()[0] * group.data->rows.inherited->belief->variation_at(x)) /
                     spread_of(values.col(lead)),
                 2);
    const Interval range = scale.interval();
    // With a handful of runs, an interval that reaches 0 shows only that they are few.
    const bool unlike = range.high[0] < 0 ||
                        (group.runs.sites.size() >= 6 && (range.low[0] < 0 || discrepancy > 0.7));
    checks.push_back({scale, discrepancy, errors[k], errors_alone[k],
                      problem.options.cheaper->discrepancy ? unlike : misses_a_run(group)});
  }
  return checks;
}

Vector observation_surprises(const Posterior& posterior, const Execution& execution) {
  if (const auto& base = posterior.model().base())
    return observation_surprises(Posterior(base), execution);
  const std::vector<Observation>& observations = posterior.model().problem().options.observations;
  Vector surprises(observations.size());
  if (observations.empty()) return surprises;
  FitOptions options = posterior.model().problem().options;
  options.observations.clear();

  // A warp allows only some functionals.
  for (Index k = 0; k < posterior.outputs(); ++k) {
    if (!ObservationSet(posterior.model().problem(), k)
             .can_wait(posterior.model().locate(k).first.runs.sites))
      options.transform = false;
  }
  const Posterior judge =
      fit_with(posterior.model().problem(), options, execution).value_or(posterior);
  const Index outputs = posterior.outputs();
  for (std::size_t first = 0, count = 0; first < observations.size(); first += count) {
    count = std::min<std::size_t>(observations.size() - first, 10'000 / outputs);
    std::vector<Functional> functionals;
    for (std::size_t k = first; k < first + count; ++k)
      functionals.push_back(observations[k].functional);
    const Estimate fitted = judge.predict(functionals, execution);
    for (std::size_t k = 0; k < count; ++k) {
      const Observation& given = observations[first + k];
      const Index place = static_cast<Index>(k) * outputs + given.output;
      const OutputScale& scale = posterior.model().locate(given.output).first.state.scale;
      const double rounding = 1e-4 * typical_size(posterior.inputs(), given.functional) *
                              scale.safe_unit()[0] * scale.warp(0).slope(scale.offset[0]);
      surprises[static_cast<Index>(first + k)] =
          (given.value - fitted.value()[place]) /
          std::hypot(given.std, fitted.std()[place], rounding);
    }
  }
  return surprises;
}

}  // namespace bayeschaos
