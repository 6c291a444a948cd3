#include "rows/bounds.hpp"

#include <algorithm>
#include <map>

#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Each draw factors the covariance of all the rows once more for them.
constexpr Index most_censored_rows = 1500;

// Whether more runs have this value than chance, rounding or a design's symmetry would give it.
// On a grid, runs that differ only in an input without effect are equal, and so are many others.
bool piles_up(const Sites& sites, double value) {
  const Vector y = sites.y.col(0);
  std::map<double, Index> counts;
  for (const double each : y) ++counts[each];
  Index most_between = 0;
  for (const auto& [each, count] : counts) {
    if (each > counts.begin()->first && each < counts.rbegin()->first)
      most_between = std::max(most_between, count);
  }
  const Index count = counts[value];
  if (count < (value == 0 ? 2 : 3) + 2 * std::max<Index>(most_between - 1, 0)) return false;
  for (const auto& column : sites.x.colwise()) {
    std::map<double, Index> levels;
    for (const double level : column) ++levels[level];
    if (2 * static_cast<Index>(levels.size()) > sites.size()) return true;
  }
  return false;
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
  }
  check_bounds(problem, problem.y);
}

// Noise may take a run past a bound that the output itself keeps.
void check_bounds(const Problem& problem, const Matrix& y) {
  if (problem.options.noise.kind != Noise::Kind::none) return;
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

Warp bounds_of(const Problem& problem, Index output, const Sites* alone) {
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
  if (alone == nullptr || alone->size() < 4 || !problem.may_warp()) return warp;
  const double lowest = alone->y.minCoeff();
  const double highest = alone->y.maxCoeff();
  if (highest - lowest <= 1e-12 * std::abs(highest)) return warp;
  if (declared.holds(lowest) && piles_up(*alone, lowest)) warp.bounds.lowest = lowest;
  if (declared.holds(highest) && piles_up(*alone, highest)) warp.bounds.highest = highest;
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
