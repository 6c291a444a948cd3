#include "inference/stray_run.hpp"

#include <algorithm>
#include <cmath>

#include "inference/plain_space.hpp"
#include "inference/warp_search.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index least_runs = 12;
constexpr Index most_runs = 200;
// In standard deviations of a prediction at the mode, which are often too small by a half.
constexpr double surprising = 12;

// Of the last site, as the others predict it on this scale.
double surprise(const Inputs& inputs, Sites sites, const Warp& warp, const Learner& learner) {
  const Index last = sites.size() - 1;
  sites.y = sites.y.unaryExpr([&](double value) { return warp.fitted(value); }).eval();
  sites.y.array() -= sites.y.topRows(last).mean();
  const double unit = dense::length(sites.y.topRows(last)) / std::sqrt(last);
  sites.y /= unit;
  sites.known_variance /= unit * unit;
  const Problem others{inputs, sites.subset(natural_order(last)), std::nullopt};
  const PlainSpace space{&others, {FactorLayout(first_degrees(others)), {}}};
  const Search<PlainSpace> search(space, space.starts(), learner);
  const Hyperparameters hyper = space.decode(search.modes[0].point);
  const auto likelihood =
      product_likelihood(Factors(inputs, hyper.spectrum.layout).tabulate(sites.x), sites.y, {1});
  if (!likelihood->factor(hyper.spectrum, sites.diagonal(hyper))) return 0;
  Matrix scores = sites.y.transpose();
  dense::forward_solve_rows(scores, likelihood->root());
  return std::abs(scores(0, last)) /
         std::sqrt((scores.leftCols(last).squaredNorm() + 1) / static_cast<double>(last));
}

}  // namespace

std::optional<Index> stray_run(const Inputs& inputs, const Sites& sites, const Learner& learner) {
  if (sites.size() < least_runs) return std::nullopt;
  const Vector y = sites.y;
  const Vector distances = (y.array() - y[falling_order(y)[y.size() / 2]]).abs();
  const std::vector<Index> order = falling_order(distances);
  // Nearer than this, a remainder that holds the run leaves every interval wide enough.
  if (!(distances[order[0]] > 1.5 * distances[order[1]]) ||
      !(distances[order[sites.size() / 4]] > 1e-12 * distances[order[1]]))
    return std::nullopt;
  std::vector<Index> chosen{order[1]};
  for (const Index k : thin(sites.size() - 2, most_runs)) chosen.push_back(order[k + 2]);
  const Sites others = sites.subset(chosen);
  chosen.push_back(order[0]);
  const Sites all = sites.subset(chosen);
  if (!(surprise(inputs, all, {}, learner) > surprising)) return std::nullopt;
  // A skewed output may expect it on its own scale.
  if (sites.known_variance.maxCoeff() == 0) {
    const Warp found = best_warp(inputs, others, learner);
    const Warp warp = found.identity() ? found : warp_about(y, found.origin, found.power);
    if (!warp.identity() && !(surprise(inputs, all, warp, learner) > surprising))
      return std::nullopt;
  }
  return order[0];
}

}  // namespace bayeschaos
