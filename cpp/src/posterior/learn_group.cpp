#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "posterior/learn_default.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Under the user's prior the logarithm of the noise variance is all there is to sample.
Learned learn_noise(const Study& study, const Basis& basis, const GaussianPrior& prior,
                    const Sites& sites, const Learner& learner) {
  const Matrix design = basis.design(sites.x, learner.execution);
  const double pure_error = sites.scatter.deviations.squaredNorm();
  const double contrasts = sites.scatter.freedom.sum();
  const double spread =
      (sites.y.array() - sites.y.mean()).square().mean() + pure_error / sites.observations();
  require(spread > 0, "noise cannot be learned from runs that are all equal");
  constexpr double prior_std = 4;
  const auto noise_at = [&](double z) { return spread * std::exp(prior_std * (z - 1)); };
  const Objective energy = [&](const Vector& z, Vector& gradient) {
    const double noise = noise_at(z[0]);
    gradient = z;
    if (!std::isnormal(noise)) return std::numeric_limits<double>::infinity();
    const Vector variances = noise * sites.repeats.cwiseInverse();
    const GaussianPosterior posterior(prior, {design, sites.y, variances}, Form::automatic, {1});
    gradient[0] += prior_std * ((contrasts - pure_error / noise) / 2 -
                                posterior.evidence_gradient().by_noise_variance.dot(variances));
    return (z[0] * z[0] + contrasts * std::log(noise) + pure_error / noise) / 2 -
           posterior.log_evidence();
  };
  const Mode mode = find_mode(energy, Vector::Zero(1), {50, 1e-3}, learner.minimiser);
  SamplerOptions options =
      sampler_budget(Problem{study.inputs, sites, basis}.cost(FactorLayout({})));
  options.leaps = 2;
  const Samples samples =
      sample({2, {energy, mode.point}}, options, learner.seed, learner.execution, learner.progress);
  Learned learned{{}, samples.convergence};
  for (const Index draw : thin(samples.points.cols(), member_count(study, sites))) {
    learned.draws.emplace_back().noise = noise_at(samples.points(0, draw));
  }
  return learned;
}

}  // namespace

Sites warped(Sites sites, const Warp& warp) {
  for (Index site = 0; site < sites.size() && !warp.identity(); ++site) {
    sites.y(site, 0) = warp.fitted(sites.y(site, 0));
    if (sites.slopes.size() > 0) sites.slopes.row(site) /= warp.slope(sites.y(site, 0));
  }
  return sites;
}

Sites standardised(const Sites& physical, const GroupState& state) {
  const Sites sites = warped(physical, state.warp);
  const Vector factors = (state.unit.array() > 0).select(state.unit.cwiseInverse(), 0);
  Sites scaled = sites;
  scaled.y = (sites.y.rowwise() - state.offset) * factors.asDiagonal();
  scaled.slopes *= factors[0];
  scaled.known_variance = sites.known_variance * factors[0] * factors[0];
  scaled.scatter.deviations *= factors.asDiagonal();
  return scaled;
}

GroupState learn_group(const Study& study, const std::vector<Index>& outputs,
                       const Learner& learner) {
  const MergedRuns runs(study, outputs);
  const auto needed =
      static_cast<Index>(study.options.prior ? 1 : std::min(3.0, possible_points(study.inputs)));
  const auto failed = std::count(runs.site_of_row.begin(), runs.site_of_row.end(), -1);
  require(runs.sites.size() >= needed, "the fit",
          outputs.size() == 1 ? " of '" + study.options.labels.outputs[outputs[0]] + "'" : "",
          " needs at least ", needed, " distinct runs that did not fail, and has ",
          runs.sites.size(),
          failed > 0 ? text("; ", failed, " of ", study.x.rows(), " failed (NaN)") : "");
  const auto size = static_cast<Index>(outputs.size());
  GroupState state{outputs, Eigen::RowVectorXd::Zero(size), Eigen::RowVectorXd::Ones(size), {}, {}};
  Learned learned{{Hyperparameters()}, {}};
  if (!study.options.prior) {
    learned = learn_default(study, runs, state, learner);
  } else if (study.basis && runs.learns_noise) {
    learned = learn_noise(study, *study.basis, *study.options.prior, runs.sites, learner);
  }
  state.draws = std::move(learned.draws);
  state.convergence = learned.convergence;
  return state;
}

}  // namespace bayeschaos
