#include "fusion/facts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "functionals/atoms.hpp"
#include "functionals/responses.hpp"

namespace bayeschaos {
namespace {

// A floor keeps an input or a run whose gradient is zero from counting as exact.
Vector log_sizes(const Eigen::ArrayXXd& slopes, double overall, double floor) {
  const Eigen::ArrayXd counts = (!slopes.isNaN()).cast<double>().rowwise().sum().max(1.0);
  return (slopes.isNaN().select(0, slopes).square().rowwise().sum() / counts / overall + floor)
      .log();
}

}  // namespace

bool is_level(const Functional::Part& part) {
  return std::all_of(part.actions.begin(), part.actions.end(),
                     [](const Action& action) { return action.order == 0; });
}

double level_of(const Functional& functional) {
  double level = 0;
  for (const Functional::Part& part : functional.parts) level += is_level(part) ? part.weight : 0;
  return level;
}

Facts::Facts(const Inputs& inputs, Sites given, const std::vector<Observation>& observations,
             const std::vector<bool>& entangled, const Inherited* inherited, double unit,
             const Execution& execution)
    : sites(std::move(given)), known_variance(observations.size()) {
  std::vector<double> all(sites.y.data(), sites.y.data() + sites.size());
  for (const auto& x : sites.x.rowwise()) functionals.push_back(Functional::value(x));
  for (Index site = 0; site < sites.slopes.rows(); ++site) {
    for (Index i = 0; i < inputs.size(); ++i) {
      if (std::isnan(sites.slopes(site, i))) continue;
      const double stretch = inputs.law(i).standard_slope(sites.x(site, i));
      functionals.push_back((1 / stretch) * Functional::derivative(sites.x.row(site), {i}));
      all.push_back(sites.slopes(site, i));
      slope_sites.push_back(site);
      slope_inputs.push_back(i);
    }
  }
  const auto count = static_cast<Index>(all.size() + observations.size());
  roughness = Vector::Zero(count);
  roughness.head(sites.size()).setOnes();
  for (Index k = 0; k < known_variance.size(); ++k) {
    const Observation& observation = observations[k];
    roughness[static_cast<Index>(all.size())] =
        bayeschaos::roughness(inputs, observation.functional);
    functionals.push_back(separable(inputs, observation.functional, entangled));
    all.push_back(observation.value);
    known_variance[k] = observation.std * observation.std;
  }
  values = Vector::Map(all.data(), count);
  level = Vector::NullaryExpr(count, [&](Index row) { return level_of(functionals[row]); });
  if (slopes() > 0) {
    // If they are all zero, their error is measured against the output's own spread.
    slope_size = std::max(of_slopes(values).squaredNorm() / static_cast<double>(slopes()),
                          (gained() > 0 ? 1e-4 : 1) / static_cast<double>(inputs.size()));
    input_sizes = log_sizes(sites.slopes.transpose(), slope_size, 1e-6);
    site_sizes = log_sizes(sites.slopes, slope_size, inputs.size() > 2 ? 0.01 : 0.3);
  }
  if (inherited == nullptr) return;
  inherited_mean =
      dense::product(design_of(inherited->basis, functionals, execution), *inherited->variation) /
      unit;
  inherited_errors =
      inherited->errors.rows(design_of(inherited->errors.basis, functionals, execution)) / unit;
  inherited_remainder = inherited->remainder / unit / unit;
  inherited_variances = inherited_remainder * roughness;
  // Where both simulators were run, their difference is seen with no error at all.
  for (Index site = 0; site < sites.size() && inherited->known_at; ++site) {
    const std::optional<double> known = inherited->known_at(sites.x.row(site));
    if (!known) continue;
    inherited_mean[site] = (*known - inherited->centre) / unit;
    inherited_errors.row(site).setZero();
    inherited_variances[site] = 0;
  }
}

Vector Facts::corrected(const SlopeError& error) const {
  Vector out = values;
  of_slopes(out) *= error.sign * std::exp(-error.log_gain);
  return out;
}

Vector Facts::slope_scatter(const SlopeError& error) const {
  if (slopes() == 0) return {};
  return error.scatter * slope_size *
         (error.input_power * input_sizes(slope_inputs) + error.run_power * site_sizes(slope_sites))
             .array()
             .exp();
}

Vector Facts::slope_bias(const SlopeError& error) const {
  return error.bias * slope_size * (1 + input_sizes.array().exp()) / 2;
}

Vector Facts::diagonal(const Hyperparameters& hyper, double remainder) const {
  const Fused& fused = fused_of(hyper);
  Vector out = remainder * roughness;
  out.head(sites.size()) +=
      sites.known_variance + hyper.noise_at(sites.places).cwiseQuotient(sites.repeats);
  of_slopes(out) += slope_scatter(fused.slopes);
  if (inherited_variances.size() > 0)
    out += fused.cheaper_scale * fused.cheaper_scale * inherited_variances;
  out.tail(known_variance.size()) += known_variance;
  return out;
}

void keep_rows(Sites& sites, std::vector<Observation>& observations, Index rows, Random& random) {
  const Index slopes = (!sites.slopes.array().isNaN()).count();
  const auto others = static_cast<Index>(observations.size());
  if (sites.size() + slopes + others > rows) {
    std::vector<Index> chosen = random.permutation(sites.size());
    chosen.resize(std::min(sites.size(), std::max(rows / 3, rows - slopes - others)));
    sites = sites.subset(chosen);
  }
  rows -= sites.size();
  // Each part of a sum costs the kernel as much as a row does, and the factorisation nothing.
  Index parts = 4 * rows;
  std::vector<Observation> kept;
  for (const Index k : random.permutation(others)) {
    const auto size = static_cast<Index>(observations[k].functional.parts.size());
    if (static_cast<Index>(kept.size()) >= std::max(rows / 2, rows - slopes) || size > parts)
      continue;
    parts -= size;
    kept.push_back(std::move(observations[k]));
  }
  observations = std::move(kept);
  rows -= static_cast<Index>(observations.size());
  for (auto gradient : sites.slopes.rowwise()) {
    rows -= (!gradient.array().isNaN()).count();
    if (rows < 0) gradient.setConstant(std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace bayeschaos
