#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "posterior/group.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Each member costs memory and time in every later call, and many runs leave little to average.
Index member_count(Index runs, Index terms) {
  const auto entries =
      static_cast<double>(runs * (runs > 3000 || terms > 0 ? std::max<Index>(terms, 1500) : runs));
  return std::clamp<Index>(static_cast<Index>(1.6e7 / entries), 4, 48);
}

Hyperparameters noise_alone(double noise) { return {{FactorLayout({}), {}, {}}, 0, noise, 1}; }

void standardise(GroupState& state, const MergedRuns& runs) {
  const Sites& sites = runs.sites;
  const auto count = static_cast<double>(sites.size());
  for (Index k = 0; k < sites.y.cols(); ++k) {
    const Vector shifted = sites.y.col(k).array() - sites.y(0, k);
    const Vector spread =
        dense::stacked<Vector>(shifted.array() - shifted.mean(), sites.deviations.col(k));
    state.offset[k] = sites.y(0, k) + (runs.constant[k] ? 0 : shifted.mean());
    state.unit[k] = runs.constant[k]
                        ? 0
                        : std::hypot(spread.stableNorm() / std::sqrt(count + sites.contrasts),
                                     std::sqrt(sites.known_variance.minCoeff()));
    if (!runs.constant[k] && state.unit[k] == 0)
      state.unit[k] = std::sqrt(sites.known_variance.mean());
  }
}

// Under the user's prior the logarithm of the noise variance is all there is to sample.
Learned learn_noise(const Study& study, const Sites& sites, const Learner& learner) {
  const Matrix design = study.basis->design(sites.x, learner.execution);
  const double pure_error = sites.deviations.squaredNorm();
  const double spread =
      (sites.y.array() - sites.y.mean()).square().mean() + pure_error / sites.repeats.sum();
  require(spread > 0, "noise cannot be learned from runs that are all equal");
  constexpr double prior_std = 4;
  const auto noise_at = [&](double z) { return spread * std::exp(prior_std * (z - 1)); };
  const Objective energy = [&](const Vector& z, Vector& gradient) {
    const double noise = noise_at(z[0]);
    gradient = z;
    if (!std::isnormal(noise)) return std::numeric_limits<double>::infinity();
    const Vector variances = noise * sites.repeats.cwiseInverse();
    const GaussianPosterior posterior(*study.options.prior, {design, sites.y, variances},
                                      Form::automatic, {1});
    gradient[0] += prior_std * ((sites.contrasts - pure_error / noise) / 2 -
                                posterior.evidence_gradient().by_noise_variance.dot(variances));
    return (z[0] * z[0] + sites.contrasts * std::log(noise) + pure_error / noise) / 2 -
           posterior.log_evidence();
  };
  const Mode mode = find_mode(energy, Vector::Zero(1), {50, 1e-3}, learner.minimiser);
  SamplerOptions options =
      sampler_budget(Problem{study.inputs, sites, study.basis}.cost(FactorLayout({})));
  options.leaps = 2;
  const Samples samples =
      sample({2, {energy, mode.point}}, options, learner.seed, learner.execution, learner.progress);
  Learned learned{{}, samples.convergence};
  const Matrix kept = thin(samples.points, member_count(sites.size(), design.cols()));
  for (const double z : kept.reshaped()) learned.draws.push_back(noise_alone(noise_at(z)));
  return learned;
}

Learned learn_default(const Study& study, const Sites& sites, bool learns_noise,
                      const Learner& learner) {
  // Without repeats nothing tells noise from the remainder, and the user has said that it is noise.
  const Unknowns unknowns{!learns_noise || sites.contrasts > 0, learns_noise,
                          sites.known_variance.maxCoeff() > 0};
  return learn_hyperparameters({study.inputs, sites, study.basis}, unknowns,
                               member_count(sites.size(), study.basis ? study.basis->size() : 0),
                               learner);
}

}  // namespace

Sites standardised(const Sites& sites, const GroupState& state) {
  const Vector factors = (state.unit.array() > 0).select(state.unit.cwiseInverse(), 0);
  return {sites.x,
          (sites.y.rowwise() - state.offset) * factors.asDiagonal(),
          sites.known_variance * factors[0] * factors[0],
          sites.repeats,
          sites.deviations * factors.asDiagonal(),
          sites.contrasts};
}

GroupState learn_group(const Study& study, const std::vector<Index>& outputs,
                       const Learner& learner) {
  const MergedRuns runs(study, outputs);
  const Index needed = study.options.prior ? 1 : 3;
  const auto failed = std::count(runs.site_of_row.begin(), runs.site_of_row.end(), -1);
  require(runs.sites.size() >= needed, "the fit needs at least ", needed,
          " distinct runs that did not fail, and has ", runs.sites.size(),
          failed > 0 ? text("; ", failed, " of ", study.x.rows(), " failed (NaN)") : "");
  const auto size = static_cast<Index>(outputs.size());
  GroupState state{outputs,
                   Eigen::RowVectorXd::Zero(size),
                   Eigen::RowVectorXd::Ones(size),
                   {noise_alone(0)},
                   {}};
  const bool learns_noise = runs.learns_noise;
  if (!study.options.prior) standardise(state, runs);
  if (study.options.prior ? !learns_noise : state.unit.maxCoeff() == 0) return state;
  Learned learned = study.options.prior ? learn_noise(study, runs.sites, learner)
                                        : learn_default(study, standardised(runs.sites, state),
                                                        learns_noise, learner);
  state.draws = std::move(learned.draws);
  state.convergence = learned.convergence;
  return state;
}

}  // namespace bayeschaos
