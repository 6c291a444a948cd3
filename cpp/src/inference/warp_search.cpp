// Two curves of warps are searched, each together with the hyperparameters: the powers of an output
// of one sign, and the logarithms of its distance from a point beyond its shorter tail.
#include "inference/warp_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "inference/plain_space.hpp"
#include "support/order.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

constexpr Index least_runs_for_warp = 8;
constexpr Index most_runs_for_warp = 150;

// From a standard normal coordinate.
using WarpCurve = std::function<Warp(double)>;

struct Standardised {
  Vector values;
  double log_stretch;  // Summed over the runs: of dy / d(value).
};

Standardised standardise(const Vector& y, const Warp& warp) {
  const Eigen::ArrayXd z = y.unaryExpr([&](double value) { return warp.fitted(value); });
  const double spread = dense::length(z - z.mean()) / std::sqrt(z.size());
  return {(z - z.mean()) / spread,
          z.unaryExpr([&](double at) { return std::log(spread * warp.slope(at)); }).sum()};
}

// The hyperprior's coordinates, and then the curve's.
Objective energy_along(const WarpCurve& curve, const Vector& y, const PlainSpace& space,
                       const Execution& execution) {
  const Problem& problem = *space.problem;
  const std::shared_ptr<KernelLikelihood> likelihood = product_likelihood(
      Factors(problem.inputs, space.hyperprior.layout()).tabulate(problem.sites.x), y, execution);
  return [&, likelihood, execution](const Vector& point, Vector& gradient) {
    constexpr double step = 1e-5;
    execution.check();
    const Index last = point.size() - 1;
    gradient = point;
    if (!(std::abs(point[last]) < 8) || curve(point[last] - step).identity() ||
        curve(point[last] + step).identity())
      return std::numeric_limits<double>::infinity();
    const Standardised here = standardise(y, curve(point[last]));
    likelihood->set_values(here.values);
    Vector by_z;
    const double value = energy_at(problem, space.hyperprior, *likelihood, point.head(last), by_z);
    if (!std::isfinite(value)) return value;
    const Standardised ahead = standardise(y, curve(point[last] + step));
    const Standardised behind = standardise(y, curve(point[last] - step));
    const double precision =
        scale_freedom(problem.sites) / (likelihood->misfit()[0] + scale_prior_runs);
    gradient.head(last) = by_z;
    gradient[last] += (precision * likelihood->solved().row(0).dot(ahead.values - behind.values) +
                       ahead.log_stretch - behind.log_stretch) /
                      (2 * step);
    return value + here.log_stretch + point[last] * point[last] / 2;
  };
}

// Whether a quarter of them crowd at the top, where a warp would be steepest.
bool levels_off(const Vector& y) {
  return y.maxCoeff() - y[falling_order(y)[y.size() / 4]] < 0.12 * (y.maxCoeff() - y.minCoeff());
}

std::vector<WarpCurve> curves_for(const Vector& y) {
  std::vector<WarpCurve> curves;
  if (is_wide(y) && !levels_off(y.cwiseAbs()))
    curves.emplace_back([&y](double z) { return warp_about(y, 0, 0.6 * z); });
  const double skew = (y.array() - y.mean()).cube().sum();
  const double end = skew > 0 ? y.minCoeff() : y.maxCoeff();
  const double range = std::copysign(y.maxCoeff() - y.minCoeff(), skew);
  // An output that piles up at its end would gain without limit from an origin next to it.
  if (((y.array() - end).abs() <= 1e-6 * std::abs(range)).count() == 1 && !levels_off(y / range))
    curves.emplace_back([&y, end, range](double z) {
      return warp_about(y, end - range * std::exp(1.5 * z - 1), 0);
    });
  return curves;
}

bool bounded(const Inputs& inputs) {
  for (Index i = 0; i < inputs.size(); ++i) {
    const Range range = inputs.law(i).support();
    if (std::isinf(range.highest - range.lowest)) return false;
  }
  return true;
}

Warp search_warps(Problem problem, const Vector& y, const Learner& learner) {
  const Standardised own = standardise(y, {});
  problem.sites.y = own.values;
  const PlainSpace space{&problem, {FactorLayout(first_degrees(problem)), {}}};
  Search<PlainSpace> plain(space, space.starts(), learner);
  // In an unbounded input, meeting the runs says nothing of the tails.
  const auto exact = [&] {
    return bounded(problem.inputs) && plain.space.exact(plain.modes[0].point);
  };
  if (!std::isfinite(plain.modes[0].energy) || exact()) return {};

  const std::vector<WarpCurve> curves = curves_for(y);
  if (curves.empty()) return {};
  std::vector<Mode> modes(curves.size());
  parallel_for(static_cast<Index>(curves.size()), learner.execution, [&](Index k) {
    const Vector start = dense::stacked<Vector>(space.starts()[0], Vector::Zero(1));
    modes[k] = find_mode(energy_along(curves[k], y, space, learner.execution.shared_among(2)),
                         start, {120, 0.02}, learner.minimiser);
  });
  const std::size_t best = modes.back().energy < modes[0].energy - 1 ? modes.size() - 1 : 0;
  const auto wins = [&](double energy) {
    return energy + warp_margin < plain.modes[0].energy + own.log_stretch;
  };
  if (!wins(modes[best].energy)) return {};

  // A higher degree may be all that the output's own scale lacked.
  plain.climb(learner);
  const Index last = modes[best].point.size() - 1;
  const Warp warp = curves[best](modes[best].point[last]);
  if (exact()) return {};
  if (wins(modes[best].energy)) return warp;
  const Standardised other = standardise(y, warp);
  Problem second = problem;
  second.sites.y = other.values;
  Search<PlainSpace> warped({&second, space.hyperprior}, {modes[best].point.head(last)}, learner);
  warped.climb(learner);
  return wins(warped.modes[0].energy + other.log_stretch + std::pow(modes[best].point[last], 2) / 2)
             ? warp
             : Warp();
}

}  // namespace

bool is_wide(const Vector& y) {
  const Eigen::ArrayXd sizes = y.cwiseAbs();
  return (y.minCoeff() > 0 || y.maxCoeff() < 0) && sizes.maxCoeff() > 1.05 * sizes.minCoeff();
}

// A negative power has a pole and a positive one a zero, so their ends come sooner.
Warp warp_about(const Vector& y, double origin, double power) {
  const Eigen::ArrayXd distances = y.array() - origin;
  if (!(distances.minCoeff() > 0 || distances.maxCoeff() < 0)) return {};
  const Eigen::ArrayXd logs = distances.abs().log();
  const double half = (logs.maxCoeff() - logs.minCoeff()) / 2;
  // It would press the largest values into one, from which any error leads far past them.
  if (power * half < -3) return {};
  const double reach = std::min(2 * half, 6.0);
  // Runs that crowd at the steep end show an output that levels off there.
  const double crowding = logs.maxCoeff() - logs[falling_order(logs)[logs.size() / 4]];
  const double rise = logs.size() < least_runs_for_warp ? reach : std::min(reach, 8 * crowding);
  const double size = std::copysign(std::exp(logs.minCoeff() + half), distances[0]);
  const Warp warp{origin, size, power, -half - std::min(reach, power > 0 ? 1 / power : reach),
                  half + std::min(rise, power < 0 ? -0.5 / power : rise)};
  return warp.valid() ? warp : Warp();
}

Warp best_warp(const Inputs& inputs, Sites sites, const Learner& learner) {
  if (sites.size() < least_runs_for_warp || Levels(inputs, sites.x).one_at_a_time()) return {};
  sites.slopes.resize(0, 0);
  sort_sites(sites);
  const Vector all = sites.y;
  if (sites.size() > most_runs_for_warp) {
    std::vector<Index> chosen = Random(learner.seed, Stream::subset).permutation(sites.size());
    chosen.resize(most_runs_for_warp - 2);
    // The ends fix where an origin may lie.
    Index least = 0;
    Index greatest = 0;
    all.minCoeff(&least);
    all.maxCoeff(&greatest);
    for (const Index end : {least, greatest}) {
      if (std::find(chosen.begin(), chosen.end(), end) == chosen.end()) chosen.push_back(end);
    }
    sites = sites.subset(chosen);
  }
  const double unit = all.maxCoeff() - all.minCoeff();
  // Rounded so that the output's unit does not change the search. Small values keep their digits.
  const Vector y = sites.y.unaryExpr([&](double value) {
    int exponent = 0;
    const double fraction = std::frexp(value / unit, &exponent);
    const int bits = 30 + std::max(exponent, 0);
    return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
  });
  const Warp found = search_warps({inputs, std::move(sites), std::nullopt}, y, learner);
  if (found.identity()) return found;
  // The search cannot tell an origin this near to zero from zero itself.
  const bool shifted = std::abs(found.origin) > 1e-4 * y.cwiseAbs().minCoeff();
  return warp_about(all, shifted ? found.origin * unit : 0, found.power);
}

}  // namespace bayeschaos
