#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inference/relevance.hpp"
#include "inference/stray_run.hpp"
#include "inference/warp_search.hpp"
#include "posterior/group.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// Each member costs memory and time in every later call, and many runs leave little to average.
Index member_count(const Study& study, const Sites& sites) {
  const Index runs = sites.size();
  const Index terms = study.basis ? study.basis->size() : 0;
  const auto entries =
      static_cast<double>(runs * (runs > 3000 || terms > 0 ? std::max<Index>(terms, 1500) : runs));
  return std::clamp<Index>(static_cast<Index>(1.6e7 / entries), 4, sites.y.cols() > 1 ? 16 : 48);
}

void standardise(GroupState& state, const MergedRuns& runs) {
  const Sites sites = warped(runs.sites, state.warp);
  for (Index k = 0; k < sites.y.cols(); ++k) {
    state.offset[k] = sites.y(0, k);
    state.unit[k] = 0;
    if (runs.constant[k]) continue;
    const Eigen::ArrayXd shifted = sites.y.col(k).array() - sites.y(0, k);
    const double spread = dense::length(
        dense::stacked<Vector>(shifted - shifted.mean(), sites.scatter.deviations.col(k)));
    const double noise = spread > 0 ? sites.known_variance.minCoeff() : sites.known_variance.mean();
    state.offset[k] += shifted.mean();
    state.unit[k] = std::hypot(spread / std::sqrt(sites.observations()), std::sqrt(noise));
  }
}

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

// How many points the inputs can take together; infinite if one is continuous.
double possible_points(const Inputs& inputs) {
  double points = 1;
  for (Index i = 0; i < inputs.size(); ++i) {
    points *= inputs.law(i).atoms() > 0 ? static_cast<double>(inputs.law(i).atoms())
                                        : std::numeric_limits<double>::infinity();
  }
  return points;
}

// Whether the terms hold every function of inputs that take only a few values each.
bool is_complete(const Study& study) {
  if (study.basis) return static_cast<double>(study.basis->size()) == possible_points(study.inputs);
  for (Index i = 0; i < study.inputs.size(); ++i) {
    if (study.inputs.law(i).atoms() == 0 || study.inputs.law(i).atoms() > 5) return false;
  }
  return true;
}

// A field's principal combinations have the same evidence as all its outputs. These count as the
// number of independent ones that their correlations amount to.
void compress_field(Problem& problem, Index varying) {
  const Matrix combinations = problem.sites.principal_combinations();
  problem.sites = problem.sites.mixed(
      std::sqrt(static_cast<double>(combinations.cols()) / static_cast<double>(varying)) *
      combinations);
  const Matrix values = dense::stacked(problem.sites.y, problem.sites.scatter.deviations);
  const Matrix correlation = dense::product(values.transpose(), values);
  problem.independent_outputs =
      std::round(10 * std::pow(correlation.trace(), 2) / correlation.squaredNorm()) / 10;
}

Learned learn_standardised(const Study& study, const MergedRuns& runs, const GroupState& state,
                           bool may_turn, const Learner& learner) {
  Problem problem{study.inputs, standardised(runs.sites, state), study.basis};
  const Index count = member_count(study, runs.sites);
  if (study.options.sparse && study.basis)
    return learn_relevance(*study.basis, problem.sites, runs.learns_noise, count, learner);
  if (state.unit.size() > 1) compress_field(problem, (state.unit.array() > 0).count());
  return learn_hyperparameters(
      std::move(problem),
      {learns_remainder(study, runs), runs.learns_noise, runs.sites.known_variance.maxCoeff() > 0},
      count, may_turn && state.unit.size() == 1, learner);
}

// Two thirds of the draws are learned without the run, and take it to have diverged. The state has
// their offset and unit.
Learned learn_with_doubt(const Study& study, const MergedRuns& runs, Index stray, GroupState& state,
                         const Learner& learner) {
  standardise(state, runs);
  const Learned with = learn_standardised(study, runs, state, false, learner);
  const double wide_unit = state.unit[0];
  MergedRuns others = runs;
  std::vector<Index> kept = natural_order(runs.sites.size());
  kept.erase(kept.begin() + stray);
  others.sites = runs.sites.subset(kept);
  standardise(state, others);
  const Learner quiet{learner.minimiser, learner.seed, learner.execution, [](double) {}};
  Learned learned = learn_standardised(study, others, state, false, quiet);
  for (Hyperparameters& hyper : learned.draws) hyper.set_aside = stray;
  for (std::size_t k = 2; k < std::min(learned.draws.size(), with.draws.size()); k += 3) {
    std::optional<double>& scale = (learned.draws[k] = with.draws[k]).scale;
    if (scale) *scale *= std::pow(wide_unit / state.unit[0], 2);
  }
  return learned;
}

}  // namespace

// Only repeats tell noise from the remainder. Without them the user's word that it is noise stands,
// unless the basis is fixed and may well be too small.
bool learns_remainder(const Study& study, const MergedRuns& runs) {
  const bool fixed = study.options.terms || study.options.ridge;
  return (!is_complete(study) || study.options.ridge) &&
         (!runs.learns_noise || runs.repeats_disagree || fixed);
}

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
  const std::optional<Index> stray =
      size == 1 && !study.basis && !runs.constant[0] && !is_complete(study)
          ? stray_run(study.inputs, runs.sites, learner)
          : std::nullopt;
  if (size == 1 && !stray && study.may_warp() && !runs.learns_noise && !runs.constant[0] &&
      !is_complete(study))
    state.warp = best_warp(study.inputs, runs.sites, learner);
  if (study.options.prior && study.basis) {
    if (runs.learns_noise)
      learned = learn_noise(study, *study.basis, *study.options.prior, runs.sites, learner);
  } else if (stray) {
    learned = learn_with_doubt(study, runs, *stray, state, learner);
  } else if (standardise(state, runs); state.unit.maxCoeff() > 0) {
    learned = learn_standardised(study, runs, state, study.options.transform, learner);
  } else {  // The outputs are constant, so that is the one term that they have.
    learned.draws[0].relevant = {0};
    learned.draws[0].relevant_variances = Vector::Ones(1);
    learned.draws[0].noise = runs.learns_noise ? 1 : 0;
  }
  state.draws = std::move(learned.draws);
  state.convergence = learned.convergence;
  return state;
}

}  // namespace bayeschaos
