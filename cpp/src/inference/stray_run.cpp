#include "inference/stray_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/plain_space.hpp"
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

// One that lies far outside the others, or else one that stands out from a rough fit. A closer fit
// would bend to meet it.
std::optional<Index> suspect(const Inputs& inputs, const Sites& sites, const Learner& learner) {
  const Vector y = sites.y;
  const Vector distances = (y.array() - y[falling_order(y)[y.size() / 2]]).abs();
  const std::vector<Index> order = falling_order(distances);
  // An output that mostly rests at one value leaves it abruptly, with nothing amiss.
  if (!(distances[order[y.size() / 2]] > 1e-9 * distances[order[1]])) return std::nullopt;
  if (distances[order[0]] > 1.5 * distances[order[1]]) return order[0];
  if (y.size() > most_runs) return std::nullopt;
  for (const int steps : {4, 12}) {
    Index site = 0;
    const Misses misses = left_out(inputs, sites, y.size(), {}, {steps, 0.1}, learner);
    if (misses.scores.maxCoeff(&site) > 3 && std::abs(misses.residuals[site]) > harmless(y) / 2)
      return site;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Stray> stray_run(const Inputs& inputs, const Sites& sites, const Learner& learner) {
  if (sites.size() < least_runs) return std::nullopt;
  const std::optional<Index> site = suspect(inputs, sites, learner);
  if (!site) return std::nullopt;
  std::vector<Index> chosen = thin(sites.size() - 1, most_runs);
  for (Index& k : chosen) k += k >= *site ? 1 : 0;
  const Sites others = sites.subset(chosen);
  chosen.push_back(*site);
  const Index last = others.size();
  const double value = sites.y(*site, 0);
  const auto judge = [&](const Warp& warp) -> std::optional<Stray> {
    const Misses misses =
        left_out(inputs, sites.subset(chosen), last, warp, PlainSpace::stop(), learner);
    const double expected = warp.physical(warp.fitted(value) - misses.residuals[last]);
    if (misses.scores[last] > surprising && std::abs(value - expected) > harmless(others.y))
      return Stray{*site, expected};
    return std::nullopt;
  };
  // A skewed output is predicted better on its own scale.
  const Warp found =
      sites.known_variance.maxCoeff() > 0 ? Warp() : best_warp(inputs, others, learner);
  if (found.identity()) return judge({});
  const Warp wider = warp_about(sites.y, found.origin, found.power);
  return judge(wider.identity() ? found : wider);
}

void add_doubt(std::vector<Hyperparameters>& draws, Index site, double height, Index runs) {
  for (Hyperparameters& hyper : draws) hyper.set_aside = site;
  const std::size_t believers = draws.size() / 3;
  for (std::size_t k = 0; k < believers; ++k) {
    // One spike was seen, so the number to expect has an exponential law.
    const double count = -std::log((static_cast<double>(k) + 0.5) / static_cast<double>(believers));
    draws[3 * k + 2].spikes = std::min(count * height * height / static_cast<double>(runs), 1e280);
  }
}

}  // namespace bayeschaos
