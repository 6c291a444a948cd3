#include "rows/bounds.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "rows/responses.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Each draw factors the covariance of all the rows once more for them.
constexpr Index most_censored_rows = 1500;

// The points with this value, but for those that share a continuous input's value with another. A
// load of 0 may give an output of 0 that is no bound, and on a grid an input may have no effect.
Index scattered_points(const Sites& sites, double value) {
  std::set<std::vector<double>> points;
  std::set<std::vector<double>> with_value;
  for (Index site = 0; site < sites.size(); ++site) {
    const std::vector<double> point(sites.x.row(site).begin(), sites.x.row(site).end());
    points.insert(point);
    if (sites.y(site, 0) == value) with_value.insert(point);
  }
  std::size_t fewest = 0;
  for (Index i = 0; i < sites.x.cols(); ++i) {
    const std::set<double> levels(sites.x.col(i).begin(), sites.x.col(i).end());
    std::set<double> own;
    for (const std::vector<double>& point : with_value) own.insert(point[i]);
    if (2 * levels.size() > points.size())
      fewest = fewest > 0 ? std::min(fewest, own.size()) : own.size();
  }
  return static_cast<Index>(fewest);
}

// Whether more runs have this lowest or highest value than chance or rounding would give it. Noisy
// runs that have only two values show a chance, and no bound.
bool piles_up(const Sites& sites, double value, bool noisy) {
  std::map<double, Index> counts;
  for (const double each : sites.y.col(0)) ++counts[each];
  Index most_between = 1;
  for (const auto& [each, count] : counts) {
    if (each > counts.begin()->first && each < counts.rbegin()->first)
      most_between = std::max(most_between, count);
  }
  const Index least = (value == 0 ? 0 : 1) + 2 * most_between;
  return counts[value] >= least && !(noisy && counts.size() == 2) &&
         scattered_points(sites, value) >= least;
}

// The weighted means of the output that were observed, give or take three standard deviations, as
// the highest that the least may be and the lowest that the greatest may be.
Range observed_levels(const Problem& problem, Index output) {
  Range levels{HUGE_VAL, -HUGE_VAL};
  for (const Observation& observation : problem.options.observations) {
    const std::vector<Functional::Part>& parts = observation.functional.parts;
    if (observation.output != output || parts.size() > 1 || !is_level(parts[0]) ||
        !(parts[0].weight > 0))
      continue;
    levels.lowest =
        std::min(levels.lowest, (observation.value + 3 * observation.std) / parts[0].weight);
    levels.highest =
        std::max(levels.highest, (observation.value - 3 * observation.std) / parts[0].weight);
  }
  return levels;
}

bool may_pass_bounds(const Problem& problem) {
  return problem.options.noise.declared() && problem.options.noise.kind != Noise::Kind::random;
}

// Noise may take a run past a bound that the output itself keeps, but not far, and not all runs.
void check_noisy_runs(const Problem& problem, Index k) {
  const Range bounds = problem.output(k).bounds;
  const bool known = problem.options.noise.kind == Noise::Kind::known;
  Index outside = 0;
  Index inside = 0;
  for (Index row = 0; row < problem.y.rows(); ++row) {
    const double y = problem.y(row, k);
    const double beyond = std::max(bounds.lowest - y, y - bounds.highest);
    if (!std::isnan(y))
      ++(beyond > 6 * std::sqrt(problem.noise_variance(row, k)) ? outside : inside);
  }
  require(outside <= (known ? inside / 8 : 3 * inside + 3), outside, " runs of '",
          problem.options.labels.outputs[k],
          "' lie further outside its bounds than noise explains. Check the bounds and the unit");
}

}  // namespace
void check_outputs(const Problem& problem) {
  const std::vector<Output>& outputs = problem.options.outputs;
  require(outputs.empty() || static_cast<Index>(outputs.size()) == problem.y.cols(), outputs.size(),
          " outputs are declared, but y has ", problem.y.cols());
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const auto& [bounds, period, unit] = outputs[k];
    const std::string& name = problem.options.labels.outputs[k];
    require(bounds.lowest < bounds.highest, "the lower bound of '", name,
            "' must be below its upper bound");
    require(period >= 0 && std::isfinite(period), "the period of '", name, "' must be positive");
    require(period == 0 || std::isinf(bounds.highest) ||
                std::abs(bounds.highest - bounds.lowest - period) <= 1e-9 * period,
            "the bounds of '", name, "' must be one period apart; or give only the lower one");
    if (period > 0) continue;
    const Range levels = observed_levels(problem, static_cast<Index>(k));
    require(levels.lowest >= bounds.lowest && levels.highest <= bounds.highest,
            "an observation of '", name, "' lies outside its bounds");
    if (may_pass_bounds(problem)) check_noisy_runs(problem, static_cast<Index>(k));
  }
  check_bounds(problem, problem.y);
}

void check_bounds(const Problem& problem, const Matrix& y) {
  if (may_pass_bounds(problem)) return;
  for (Index k = 0; k < static_cast<Index>(problem.options.outputs.size()); ++k) {
    const auto& [bounds, period, unit] = problem.output(k);
    const double rounding =
        1e-9 * y.col(k).array().isNaN().select(0, y.col(k)).lpNorm<Eigen::Infinity>();
    for (Index row = 0; row < y.rows() && period == 0; ++row) {
      const bool low = y(row, k) < bounds.lowest - rounding;
      if (!low && !(y(row, k) > bounds.highest + rounding)) continue;
      throw RowError(row,
                     text("'", problem.options.labels.outputs[k], "' is ", y(row, k), ", which is ",
                          low ? "below its lower" : "above its upper", " bound of ",
                          low ? bounds.lowest : bounds.highest,
                          ". Check the bound and the unit; if the run failed, mark it with NaN"));
    }
  }
}

Warp bounds_of(const Problem& problem, Index output, const Sites* alone, bool learns_noise) {
  const auto& [declared, period, unit] = problem.output(output);
  Warp warp;
  warp.bounds = declared;
  if (period > 0) {
    const bool negative = (problem.given_y().col(output).array() < 0).any();
    const double start = std::isfinite(declared.lowest) ? declared.lowest
                         : negative                     ? -period / 2
                                                        : 0;
    warp.bounds = {start, start + period};
    warp.periodic = true;
    return warp;
  }
  if (alone == nullptr || alone->size() < 4 || !problem.may_warp() || problem.is_latent(output))
    return warp;
  const double lowest = alone->y.minCoeff();
  const double highest = alone->y.maxCoeff();
  if (highest - lowest <= 1e-12 * std::abs(highest)) return warp;
  const Range levels = observed_levels(problem, output);
  const bool noisy = learns_noise || problem.options.noise.kind == Noise::Kind::known;
  if (declared.holds(lowest) && levels.lowest >= lowest && piles_up(*alone, lowest, noisy))
    warp.bounds.lowest = lowest;
  if (declared.holds(highest) && levels.highest <= highest && piles_up(*alone, highest, noisy))
    warp.bounds.highest = highest;
  return warp.valid() ? warp : Warp{0, 0, 0, 0, 0, Warp::Kind::power, declared};
}

void censor(const Problem& problem, const Warp& bounded, Sites& sites) {
  const FitOptions& options = problem.options;
  const Index rows =
      (sites.size() + sites.slope_count()) * (options.coregional ? problem.y.cols() : 1) +
      static_cast<Index>(options.observations.size());
  if (bounded.periodic || options.prior || options.sparse || rows > most_censored_rows) return;
  for (Index site = 0; site < sites.size(); ++site) {
    const double y = sites.y(site, 0);
    sites.censored[site] = y == bounded.bounds.lowest ? -1 : y == bounded.bounds.highest ? 1 : 0;
    if (sites.censored[site] != 0 && sites.slopes.size() > 0)
      sites.slopes.row(site).setConstant(std::nan(""));
  }
}

}  // namespace bayeschaos
