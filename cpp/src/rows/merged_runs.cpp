#include "rows/merged_runs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "rows/bounds.hpp"
#include "rows/responses.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

using Eigen::indexing::all;

// Points this close, in standard deviations of every input, are one point written twice. Taken
// apart, their agreement would pass for proof that the function is smooth.
constexpr double same_point = 1e-6;
// The output may then differ by its slope times that; here, as a share of its range.
constexpr double same_output = 1e-4;

// The rows of each distinct point, in order of first appearance.
std::vector<std::vector<Index>> rows_by_point(const Problem& problem, const Matrix& y) {
  const Inputs& inputs = problem.inputs;
  const double reach = problem.options.prior ? 0 : same_point;
  // Neighbours are looked for along one slanted direction, which no grid is aligned with.
  const Vector slant =
      Eigen::ArrayXd::LinSpaced(inputs.size(), 2, 1 + static_cast<double>(inputs.size()))
          .log()
          .inverse();
  Points t = problem.x;
  std::multimap<double, std::size_t> places;
  std::vector<std::vector<Index>> groups;
  for (Index row = 0; row < t.rows(); ++row) {
    if (y.row(row).hasNaN()) continue;
    for (Index i = 0; i < t.cols(); ++i) t(row, i) = inputs.law(i).standardise(t(row, i));
    const double key = std::inner_product(slant.begin(), slant.end(), t.row(row).begin(), 0.0);
    const auto last = places.upper_bound(key + reach * slant.sum());
    const auto same =
        std::find_if(places.lower_bound(key - reach * slant.sum()), last, [&](const auto& place) {
          return (t.row(groups[place.second][0]) - t.row(row)).cwiseAbs().maxCoeff() <= reach;
        });
    if (same != last) {
      groups[same->second].push_back(row);
    } else {
      places.emplace(key, groups.size());
      groups.push_back({row});
    }
  }
  return groups;
}

struct Tolerances {
  explicit Tolerances(const Matrix& y) {
    if (y.rows() == 0) return;
    const auto failed = y.array().isNaN();
    const double infinity = std::numeric_limits<double>::infinity();
    rounding = 8 * std::numeric_limits<double>::epsilon() *
               failed.select(0, y).cwiseAbs().colwise().maxCoeff();
    nearby = rounding + same_output * (failed.select(-infinity, y).colwise().maxCoeff() -
                                       failed.select(infinity, y).colwise().minCoeff());
  }

  Eigen::RowVectorXd rounding;
  Eigen::RowVectorXd nearby;
};

// Fills one site. Returns a row that is exact but differs from another such, or else -1.
Index merge(const Points& x, const Matrix& y, const std::vector<Index>& rows,
            const Eigen::ArrayXd& variances, const Tolerances& tolerances, Index site,
            Sites& sites) {
  // Exact runs, if there are any, take all the weight.
  Index best = 0;
  const double least = variances.minCoeff(&best);
  const Vector weights = (variances == least).select(1, least / variances);
  const Matrix shifts = y(rows, all).rowwise() - y.row(rows[best]);
  Index differing = -1;
  for (Index k = 0; k < weights.size(); ++k) {
    const Eigen::RowVectorXd& tolerance =
        x.row(rows[k]) == x.row(rows[best]) ? tolerances.rounding : tolerances.nearby;
    if (variances[k] == 0 && (shifts.row(k).cwiseAbs().array() > tolerance.array()).any())
      differing = rows[k];
  }
  sites.x.row(site) = x.row(rows[best]);
  sites.y.row(site) = y.row(rows[best]);
  if (least > 0 || differing >= 0)
    sites.y.row(site) += weights.transpose() * shifts / weights.sum();
  sites.known_variance[site] = least / weights.sum();
  sites.repeats[site] = static_cast<double>(rows.size());
  return differing;
}

// The mean of each site's gradients, in the standard variables; empty if there are none.
Matrix merged_slopes(const Problem& problem, Index output,
                     const std::vector<std::vector<Index>>& groups) {
  const Points& gradients = problem.options.gradients;
  if (gradients.size() == 0) return {};
  const Index size = problem.inputs.size();
  Matrix slopes(groups.size(), size);
  for (Index site = 0; site < slopes.rows(); ++site) {
    for (Index i = 0; i < size; ++i) {
      const Law& law = problem.inputs.law(i);
      const Eigen::ArrayXd given = gradients(groups[site], output * size + i);
      const double mean =
          given.isNaN().select(0, given).sum() / static_cast<double>((!given.isNaN()).count());
      const double slope = mean / law.standard_slope(problem.x(groups[site][0], i));
      slopes(site, i) = has_slopes(law) && std::isfinite(slope)
                            ? slope
                            : std::numeric_limits<double>::quiet_NaN();
    }
  }
  return slopes.array().isNaN().all() ? Matrix() : slopes;
}

// For one output only each site's sum of squares counts, so the work follows the distinct points.
PureError pure_error_of(const Sites& sites, const Matrix& y, std::vector<Index> of_rows) {
  Matrix deviations = y - sites.y(of_rows, all);
  Vector freedom = 1 - sites.repeats(of_rows).array().inverse();
  if (y.cols() == 1) {
    of_rows.erase(std::unique(of_rows.begin(), of_rows.end()), of_rows.end());
    freedom = sites.repeats(of_rows).array() - 1;
    for (Index k = 0, first = 0; k < freedom.size(); ++k) {
      const auto count = static_cast<Index>(sites.repeats[of_rows[k]]);
      deviations(k, 0) = dense::length(deviations.col(0).segment(first, count));
      first += count;
    }
    deviations.conservativeResize(freedom.size(), 1);
  }
  return {std::move(deviations), sites.y(of_rows, all), sites.places(of_rows, all), freedom};
}

}  // namespace

MergedRuns::MergedRuns(const Problem& problem, const std::vector<Index>& outputs,
                       const std::vector<Index>& doubted, const std::vector<Warp>* held)
    : site_of_row(problem.x.rows(), -1) {
  Matrix y = problem.y(all, outputs);
  y(doubted, all).setConstant(std::nan(""));
  fill(problem, outputs, y, rows_by_point(problem, y), held);
  if (!repeats_disagree || random || outputs.size() > 1) return;
  // The mean and the scatter of repeats say little if some of them stop at a bound. Then each stays
  // a site of its own.
  std::vector<std::vector<Index>> singles;
  for (Index row = 0; row < y.rows(); ++row) {
    if (site_of_row[row] >= 0) singles.push_back({row});
  }
  MergedRuns apart = *this;
  apart.fill(problem, outputs, y, singles, held);
  if (apart.sites.censored.any()) *this = std::move(apart);
}

void MergedRuns::fill(const Problem& problem, const std::vector<Index>& outputs, const Matrix& y,
                      const std::vector<std::vector<Index>>& groups,
                      const std::vector<Warp>* held) {
  const auto count = static_cast<Index>(groups.size());
  constant.clear();
  bounds.clear();
  const Tolerances tolerances(y);
  sites = {Points(count, problem.x.cols()),
           Matrix(count, y.cols()),
           Vector(count),
           Vector(count),
           Matrix(count, 0),
           {}};
  std::vector<Index> repeated_rows;
  std::vector<Index> their_sites;
  for (Index site = 0; site < count; ++site) {
    const std::vector<Index>& rows = groups[site];
    Eigen::ArrayXd variances(rows.size());
    for (Index k = 0; k < variances.size(); ++k) {
      site_of_row[rows[k]] = site;
      variances[k] = problem.noise_variance(rows[k], outputs[0]);
    }
    const Index differing = merge(problem.x, y, rows, variances, tolerances, site, sites);
    if (differing >= 0 && problem.options.noise.kind == Noise::Kind::known) {
      throw RowError(differing,
                     "it repeats an earlier run with another output, but the noise of both is 0; "
                     "give their noise, or learn it");
    }
    repeats_disagree = repeats_disagree || differing >= 0;
    if (rows.size() > 1) repeated_rows.insert(repeated_rows.end(), rows.begin(), rows.end());
    their_sites.resize(repeated_rows.size(), site);
  }
  if (outputs.size() == 1) sites.slopes = merged_slopes(problem, outputs[0], groups);
  const Noise::Kind kind = problem.options.noise.kind;
  random = kind == Noise::Kind::random || (kind == Noise::Kind::none && repeats_disagree);
  learns_noise = repeats_disagree || random || kind == Noise::Kind::learned;
  sites.pure_error.deviations = sites.pure_error.means = Matrix(0, y.cols());
  if (learns_noise && !repeats_disagree) {
    // Noisy runs never all agree, so these are copies of rows, and no sign that noise is absent.
    sites.repeats.setOnes();
    repeated_rows.clear();
    their_sites.clear();
  }
  if (learns_noise) {
    sites.places = noise_places(problem.inputs, sites.x);
    sites.pure_error = pure_error_of(sites, y(repeated_rows, all), their_sites);
  }
  const bool exact = count > 0 && sites.known_variance.maxCoeff() == 0;
  // The user's prior keeps its own uncertainty until the runs fix every coefficient.
  const bool settled = !problem.options.prior || count >= problem.options.prior->size();
  for (Index k = 0; k < y.cols(); ++k) {
    constant.push_back(
        exact && settled &&
        sites.y.col(k).maxCoeff() - sites.y.col(k).minCoeff() <= tolerances.rounding[k] &&
        (sites.pure_error.deviations.col(k).array().abs() <= tolerances.rounding[k]).all());
    bounds.push_back(
        bounds_of(problem, outputs[k], y.cols() == 1 && !random ? &sites : nullptr, learns_noise));
  }
  if (held != nullptr) bounds = *held;
  bounds.resize(outputs.size());
  sites.censored.setZero(count);
  random = random && std::count(constant.begin(), constant.end(), false) > 0;
  if (y.cols() == 1 && !constant[0] && !random) censor(problem, bounds[0], sites);
}

}  // namespace bayeschaos
