#include "infer/own_scale.hpp"

#include <algorithm>

#include "rows/responses.hpp"

namespace bayeschaos {
namespace {

// Whether it is a weighted mean of values, and so says at what level the output lies.
bool shows_level(const Functional& functional) {
  double sum = 0;
  for (const Functional::Part& part : functional.parts) sum += std::abs(part.weight);
  return std::abs(level_of(functional)) > 0.99 * sum;
}

// Runs far larger than the cheaper simulator's are in other units, however few they are.
double size_ratio(const Points& x, const Vector& y, const Inherited& belief) {
  if (y.size() == 0) return 1;
  const double overall = std::hypot(belief.centre, belief.spread) * std::sqrt(y.size());
  const double there = dense::length(belief.variation_at(x).array() + belief.centre);
  const double ratio = dense::length(y) / std::max({there, 0.1 * overall, 1e-150});
  return ratio > 5 ? ratio : 1;
}

double offset_of(const Subject& subject, const Sites& sites, const Vector& y) {
  const std::optional<Cheaper>& cheaper = subject.problem.options.cheaper;
  if (subject.problem.prior_is_given()) return subject.belief->centre;
  if (y.size() > 0) {
    Vector shifted = y.array() - y[0];
    if (cheaper && cheaper->scale)
      shifted -= *cheaper->scale * subject.belief->variation_at(sites.x);
    return y[0] + shifted.mean();
  }
  double sum = 0;
  double count = 0;
  for (const Observation& observation : subject.observed.all()) {
    if (!shows_level(observation.functional)) continue;
    sum += observation.value / level_of(observation.functional);
    ++count;
  }
  if (count > 0) return sum / count;
  return cheaper ? cheaper->scale.value_or(1) * subject.belief->centre : 0;
}

double unit_of(const Subject& subject, const MergedRuns& runs, Index column, double offset) {
  const Sites& sites = runs.sites;
  const Vector y = sites.y.col(column);
  std::vector<double> departures;
  double freedom = sites.observations();
  if (!runs.constant[column] && y.size() > 0) {
    const Eigen::ArrayXd shifted = y.array() - y[0];
    const Vector all =
        dense::stacked<Vector>(shifted - shifted.mean(), sites.pure_error.deviations.col(column));
    departures.assign(all.begin(), all.end());
  }
  // The mean takes up most of what a few runs show.
  if (freedom < 10) freedom = std::max(freedom - 1, 0.0);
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
  if (few() && subject.belief) {
    departures.push_back(subject.belief->spread * size_ratio(sites.x, y, *subject.belief));
    ++freedom;
  }
  for (const Observation& observation :
       few() ? subject.observed.all() : std::vector<Observation>()) {
    const double departure = observation.value - offset * level_of(observation.functional);
    departures.push_back(departure);
    freedom += departure == 0 ? 0 : 1;
  }
  const double spread =
      dense::length(Vector::Map(departures.data(), static_cast<Index>(departures.size())));
  const double noise = y.size() == 0 ? 0
                       : spread > 0  ? sites.known_variance.minCoeff()
                                     : sites.known_variance.mean();
  return std::hypot(spread / std::sqrt(std::max(freedom, 1.0)), std::sqrt(noise));
}

}  // namespace

OutputScale own_scale(const Subject& subject, const MergedRuns& runs) {
  const Index count = runs.sites.y.cols();
  OutputScale scale{Eigen::RowVectorXd(count), Eigen::RowVectorXd(count), subject.fixed_warps};
  for (Index k = 0; k < count; ++k) {
    const bool level = runs.constant[k] && !subject.belief;
    scale.offset[k] =
        level ? runs.sites.y(0, k) : offset_of(subject, runs.sites, runs.sites.y.col(k));
    scale.unit[k] =
        scale.warped() ? subject.belief->spread : unit_of(subject, runs, k, scale.offset[k]);
  }
  return scale;
}

}  // namespace bayeschaos
