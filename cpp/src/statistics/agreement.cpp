// Whether the sources of a fused fit agree.
#include <cmath>
#include <optional>
#include <utility>

#include "bayeschaos/insights.hpp"
#include "functionals/responses.hpp"
#include "posterior/model.hpp"

namespace bayeschaos {
namespace {

Estimate scale_of(const Group& group, Seed seed) {
  Matrix draws = Random(seed, Stream::statistics).normals(960, 1);
  for (Index draw = 0; draw < draws.rows(); ++draw) {
    const Eigen::Vector2d& moments = group.members[draw % group.members.size()].cheaper_scale;
    draws(draw, 0) = moments[0] + std::sqrt(moments[1]) * draws(draw, 0);
  }
  return Estimate(std::move(draws));
}

// (outputs)
Vector typical_errors(const Posterior& posterior, const Points& x, const Execution& execution) {
  const Matrix std = posterior.predict(x, execution).std().reshaped(posterior.outputs(), x.rows());
  return Vector::NullaryExpr(
      std.rows(), [&](Index k) { return dense::length(std.row(k)) / std::sqrt(x.rows()); });
}

// With some of the study's options taken away.
std::optional<Posterior> fit_with(const Study& study, const FitOptions& options,
                                  const Execution& execution) {
  try {
    return fit(study.inputs, study.x, study.y, options, execution);
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // Too few runs: all else has been checked.
  }
}

double spread_of(const Vector& values) { return dense::length(values.array() - values.mean()); }

// Whether some run is far from what the cheaper simulator, unchanged, predicts for it.
bool misses_a_run(const Group& group) {
  const Inherited& inherited = *group.inherited;
  const Sites& sites = group.runs.sites;
  const Block& errors = inherited.errors;
  const Matrix rows = errors.rows(errors.basis.design(sites.x, {1})) * errors.std.asDiagonal();
  const double unit = group.state.unit[0];
  const Eigen::ArrayXd variances = (dense::row_squares(rows) + sites.known_variance).array() +
                                   inherited.remainder + 1e-12 * unit * unit;
  const Eigen::ArrayXd misses =
      (sites.y - inherited.variation_at(sites.x)).array() - inherited.centre;
  return (misses.square() > 16 * variances).any();
}

}  // namespace

std::vector<CheaperCheck> check_cheaper(const Posterior& posterior, const Execution& execution) {
  const Study& study = posterior.model().study();
  if (!study.options.cheaper) return {};
  const Points x = study.inputs.sample(256, study.options.seed);
  const Matrix values = posterior.model().fitted_mean(x, execution);
  const Vector errors = typical_errors(posterior, x, execution);
  FitOptions options = study.options;
  options.cheaper.reset();
  const std::optional<Posterior> alone = fit_with(study, options, execution);
  const Vector errors_alone =
      alone ? typical_errors(*alone, x, execution) : Vector::Constant(errors.size(), std::nan(""));
  std::vector<CheaperCheck> checks;
  for (Index k = 0; k < posterior.outputs(); ++k) {
    const Group& group = posterior.model().locate(k).first;
    const Estimate scale = scale_of(group, study.options.seed);
    const double discrepancy =
        std::pow(spread_of(values.col(k) - scale.value()[0] * group.inherited->variation_at(x)) /
                     spread_of(values.col(k)),
                 2);
    const Interval range = scale.interval();
    // With a handful of runs, an interval that reaches 0 shows only that they are few.
    const bool unlike =
        range.high[0] < 0 || (group.sites.size() >= 6 && (range.low[0] < 0 || discrepancy > 0.7));
    checks.push_back({scale, discrepancy, errors[k], errors_alone[k],
                      study.options.cheaper->discrepancy ? unlike : misses_a_run(group)});
  }
  return checks;
}

Vector observation_surprises(const Posterior& posterior, const Execution& execution) {
  const std::vector<Observation>& observations = posterior.model().study().options.observations;
  Vector surprises(observations.size());
  if (observations.empty()) return surprises;
  FitOptions options = posterior.model().study().options;
  options.observations.clear();
  options.transform = false;
  const Posterior judge =
      fit_with(posterior.model().study(), options, execution).value_or(posterior);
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
      const double rounding = 1e-4 * typical_size(posterior.inputs(), given.functional) *
                              posterior.model().locate(given.output).first.safe_unit()[0];
      surprises[static_cast<Index>(first + k)] =
          (given.value - fitted.value()[place]) /
          std::hypot(given.std, fitted.std()[place], rounding);
    }
  }
  return surprises;
}

}  // namespace bayeschaos
