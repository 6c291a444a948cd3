#include "inference/stray_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/plain_space.hpp"
#include "inference/ridge_part.hpp"
#include "inference/warp_search.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index least_runs = 12;
constexpr Index most_runs = 200;
// In standard deviations of a prediction at the mode, which are often too small by a half.
constexpr double surprising = 12;

// Each site as the others predict it on some scale.
struct Misses {
  Vector residuals;
  Vector scores;  // The same, in their standard deviations up to a factor.
};

// The hyperparameters and the standardisation come from the first `trusted` sites.
Misses left_out(const Inputs& inputs, Sites sites, Index trusted, const Warp& warp, StopRule stop,
                const Learner& learner) {
  sites.y = sites.y.unaryExpr([&](double value) { return warp.fitted(value); }).eval();
  sites.y.array() -= sites.y.topRows(trusted).mean();
  const double unit = dense::length(sites.y.topRows(trusted)) / std::sqrt(trusted);
  sites.y /= unit;
  sites.known_variance /= unit * unit;
  const Problem problem{inputs, sites.subset(natural_order(trusted)), std::nullopt};
  const PlainSpace space{&problem, {FactorLayout(first_degrees(problem)), {}}};
  const Search<PlainSpace> search(space, {space.starts()[0]}, learner, stop);
  const Hyperparameters hyper = space.decode(search.modes[0].point);
  const auto likelihood =
      product_likelihood(Factors(inputs, hyper.spectrum.layout).tabulate(sites.x), sites.y, {1});
  if (!likelihood->factor(hyper.spectrum, sites.diagonal(hyper)))
    return {Vector::Zero(sites.size()), Vector::Zero(sites.size())};
  const Dual dual = KernelFactor(likelihood->root(), sites.y).dual();
  const Matrix root = likelihood->root().topLeftCorner(trusted, trusted);
  const double misfit = KernelFactor(root, problem.sites.y).misfit()(0, 0) + scale_prior_runs;
  return {unit * dual.weights.cwiseQuotient(dual.precision),
          dual.weights.array().abs() / (dual.precision.array() * misfit / trusted).sqrt()};
}

// A miss below this is small beside the output's spread.
double harmless(const Vector& y) {
  return 0.3 * dense::length(y.array() - y.mean()) / std::sqrt(y.size());
}

// Whether two of these lie far closer to each other than to the rest, and so bear each other out.
bool confirmed(const Inputs& inputs, const Sites& sites, const std::vector<Index>& far) {
  const Matrix t = standard_variables(inputs, sites.x);
  const auto nearest = [&](Index site, const std::vector<Index>& among) {
    double least = HUGE_VAL;
    for (const Index other : among)
      least = other == site ? least : std::min(least, (t.row(site) - t.row(other)).norm());
    return least;
  };
  const std::vector<Index> rest = other_sites(sites.size(), far);
  return std::any_of(far.begin(), far.end(),
                     [&](Index site) { return nearest(site, far) < 0.6 * nearest(site, rest); });
}

// A few that lie far outside the others, one that alone has another sign, or else one that stands
// out from a rough fit. A closer fit would bend to meet it.
std::vector<Index> suspects(const Inputs& inputs, const Sites& sites, const Learner& learner) {
  const Vector y = sites.y;
  const double median = y[falling_order(y)[y.size() / 2]];
  const Vector distances = (y.array() - median).abs();
  const std::vector<Index> order = falling_order(distances);
  const double typical = distances[order[y.size() / 2]];
  for (Index count = std::min<Index>(y.size() / 8, 20); count > 1; --count) {
    const double next = distances[order[count]];
    if (!(distances[order[count - 1]] > 10 * next && typical > 1e-9 * next)) continue;
    std::vector<Index> far(order.begin(), order.begin() + count);
    if (!confirmed(inputs, sites, far)) return far;
  }
  // An output that mostly rests at one value leaves it abruptly, with nothing amiss.
  if (!(typical > 1e-9 * distances[order[1]])) return {};
  std::vector<Index> found;
  if (distances[order[0]] > 1.5 * distances[order[1]]) found.push_back(order[0]);
  Index site = 0;
  const Vector sizes = y * std::copysign(1.0, median);
  sizes.minCoeff(&site);
  if ((sizes.array() <= 0).count() == 1 && distances[order[0]] < 10 * distances[order[1]] &&
      site != order[0])
    found.push_back(site);
  if (!found.empty() || y.size() > most_runs) return found;
  for (const int steps : {4, 12}) {
    const Misses misses = left_out(inputs, sites, y.size(), {}, {steps, 0.1}, learner);
    if (misses.scores.maxCoeff(&site) > 3 && std::abs(misses.residuals[site]) > harmless(y) / 2)
      return {site};
  }
  return {};
}

}  // namespace

std::vector<Index> other_sites(Index size, const std::vector<Index>& sites) {
  std::vector<Index> others;
  for (Index site = 0; site < size; ++site) {
    if (std::find(sites.begin(), sites.end(), site) == sites.end()) others.push_back(site);
  }
  return others;
}

std::vector<Stray> stray_runs(const Inputs& inputs, const Sites& sites, const Learner& learner) {
  if (sites.size() < least_runs) return {};
  const std::vector<Index> accused = suspects(inputs, sites, learner);
  if (accused.empty()) return {};
  const std::vector<Index> rest = other_sites(sites.size(), accused);
  std::vector<Index> chosen = thin(static_cast<Index>(rest.size()), most_runs);
  for (Index& k : chosen) k = rest[k];
  const Sites others = sites.subset(chosen);
  const Index last = others.size();
  // Most suspects are cleared by one fit, with no search for a warp.
  if (accused.size() == 1 && sites.y(accused[0], 0) * others.y.mean() > 0) {
    chosen.push_back(accused[0]);
    const Misses misses = left_out(inputs, sites.subset(chosen), last, {}, {40, 0.1}, learner);
    if (std::abs(misses.residuals[last]) < harmless(others.y) / 2) return {};
  }
  // A skewed output is predicted better on its own scale.
  const Warp found =
      sites.known_variance.maxCoeff() > 0 ? Warp() : best_warp(inputs, others, learner);
  std::vector<Stray> strays;
  for (const Index site : accused) {
    chosen.resize(last);
    chosen.push_back(site);
    const Sites tried = sites.subset(chosen);
    const double value = sites.y(site, 0);
    // Beyond the flat end, a wider warp would stretch to meet it.
    const bool below =
        !found.identity() && (value - found.origin) / found.size < std::exp(found.lowest);
    const Warp wider =
        found.identity() || below ? found : warp_about(tried.y, found.origin, found.power);
    const Warp& warp = wider.identity() ? found : wider;
    const Misses misses = left_out(inputs, tried, last, warp, PlainSpace::stop(), learner);
    const double expected = warp.physical(warp.fitted(value) - misses.residuals[last]);
    const double miss = std::abs(value - expected);
    // A small miss still does harm if it rules out a scale that meets all the others closely.
    const double error =
        warp.slope(warp.fitted(expected)) * std::abs(misses.residuals[last]) / misses.scores[last];
    const bool blocks = below && miss > surprising * error;
    if (misses.scores[last] > surprising && (blocks || miss > harmless(others.y)))
      strays.push_back({site, expected});
  }
  return strays;
}

void add_doubt(std::vector<Hyperparameters>& draws, const std::vector<Index>& sites,
               const Vector& heights, Index runs) {
  for (Hyperparameters& hyper : draws) hyper.set_aside = sites;
  const std::size_t believers = draws.size() / 3;
  for (std::size_t k = 0; k < believers; ++k) {
    // So few were seen that the number to expect has about an exponential law.
    const double factor =
        -std::log((static_cast<double>(k) + 0.5) / static_cast<double>(believers));
    draws[3 * k + 2].spikes =
        std::min(factor * heights.squaredNorm() / static_cast<double>(runs), 1e280);
  }
}

}  // namespace bayeschaos
