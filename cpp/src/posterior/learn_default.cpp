#include "posterior/learn_default.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inference/few_terms.hpp"
#include "inference/levels.hpp"
#include "inference/relevance.hpp"
#include "inference/stray_run.hpp"
#include "inference/warp_search.hpp"
#include "posterior/limits.hpp"

namespace bayeschaos {
namespace {

// The log evidence that one set of terms must gain, since it is then taken as certain.
constexpr double few_terms_margin = 5;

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
                           const Learner& learner, std::optional<double> to_beat = std::nullopt) {
  Problem problem{study.inputs, standardised(runs.sites, state), study.basis};
  const Index count = member_count(study, runs.sites);
  if (study.options.sparse && study.basis)
    return learn_relevance(*study.basis, problem.sites, runs.learns_noise, count, learner);
  if (state.unit.size() > 1) compress_field(problem, (state.unit.array() > 0).count());
  return learn_hyperparameters(
      std::move(problem),
      {learns_remainder(study, runs), runs.learns_noise, runs.sites.known_variance.maxCoeff() > 0},
      count, study.options.transform && state.unit.size() == 1, learner, to_beat);
}

// Of dy / d(standardised value), summed over the sites.
double log_stretch(const Sites& sites, const GroupState& state) {
  const auto at = [&](double y) {
    return std::log(state.unit[0] * state.warp.slope(state.warp.fitted(y)));
  };
  return sites.y.unaryExpr(at).sum();
}

std::optional<FewTerms> rival(const Study& study, const MergedRuns& runs, GroupState& state,
                              const Learner& learner) {
  standardise(state, runs);
  if (runs.learns_noise || runs.sites.known_variance.maxCoeff() > 0) return std::nullopt;
  return few_terms(study.inputs, standardised(runs.sites, state), learner.execution);
}

Learned learn_one(const Study& study, const MergedRuns& runs, const std::optional<FewTerms>& few,
                  GroupState& state, const Learner& learner) {
  const Index count = std::min<Index>(member_count(study, runs.sites), 12);
  if (few && few->exact) return few->learned(count);
  const GroupState own = state;
  if (study.may_warp() && !runs.learns_noise)
    state.warp = best_warp(study.inputs, runs.sites, learner);
  standardise(state, runs);
  Learned learned = learn_standardised(study, runs, state, learner);
  // The warp was chosen without the ridge, and may only have stood in for it.
  if (learned.draws[0].ridge && learned.energy && !state.warp.identity()) {
    const double to_beat = *learned.energy + log_stretch(runs.sites, state) + warp_margin -
                           log_stretch(runs.sites, own);
    if (Learned other = learn_standardised(study, runs, own, learner, to_beat);
        !other.draws.empty()) {
      learned = std::move(other);
      state = own;
    }
  }
  if (few && learned.energy &&
      few->energy + log_stretch(runs.sites, own) + few_terms_margin <
          *learned.energy + log_stretch(runs.sites, state)) {
    state = own;
    return few->learned(count);
  }
  // A grid's unseen degrees are meant to be open, in the tails too.
  if (study.options.transform && !Levels(study.inputs, runs.sites.x).hides_terms())
    set_limits(study.inputs, standardised(runs.sites, state), learned.draws);
  return learned;
}

Learned learn_without(const std::vector<Stray>& strays, const Study& study, const MergedRuns& runs,
                      GroupState& state, const Learner& learner) {
  std::vector<Index> sites(strays.size());
  for (std::size_t k = 0; k < strays.size(); ++k) sites[k] = strays[k].site;
  MergedRuns others = runs;
  others.sites = runs.sites.subset(other_sites(runs.sites.size(), sites));
  Learned learned = learn_one(study, others, rival(study, others, state, learner), state, learner);
  const Warp& warp = state.warp;
  const Vector heights = Vector::NullaryExpr(static_cast<Index>(strays.size()), [&](Index k) {
    const double value = runs.sites.y(strays[k].site, 0);
    // Towards a warp's flat end, a small miss would pass for a huge one.
    return std::min(std::abs(warp.fitted(value) - warp.fitted(strays[k].expected)),
                    std::abs(value - strays[k].expected) / warp.slope(state.offset[0]));
  });
  add_doubt(learned.draws, sites, heights / state.unit[0], runs.sites.size());
  return learned;
}

}  // namespace

// Each member costs memory and time in every later call, and many runs leave little to average.
Index member_count(const Study& study, const Sites& sites) {
  const Index runs = sites.size();
  const Index terms = study.basis ? study.basis->size() : 0;
  const auto entries =
      static_cast<double>(runs * (runs > 3000 || terms > 0 ? std::max<Index>(terms, 1500) : runs));
  return std::clamp<Index>(static_cast<Index>(1.6e7 / entries), 4, sites.y.cols() > 1 ? 16 : 48);
}

double possible_points(const Inputs& inputs) {
  double points = 1;
  for (Index i = 0; i < inputs.size(); ++i) {
    points *= inputs.law(i).atoms() > 0 ? static_cast<double>(inputs.law(i).atoms())
                                        : std::numeric_limits<double>::infinity();
  }
  return points;
}

// Only repeats tell noise from the remainder. Without them the user's word that it is noise stands,
// unless the basis is fixed and may well be too small.
bool learns_remainder(const Study& study, const MergedRuns& runs) {
  const bool fixed = study.options.terms || study.options.ridge;
  return (!is_complete(study) || study.options.ridge) &&
         (!runs.learns_noise || runs.repeats_disagree || fixed);
}

Learned learn_default(const Study& study, const MergedRuns& runs, GroupState& state,
                      const Learner& learner) {
  standardise(state, runs);
  if (!(state.unit.maxCoeff() > 0)) {  // They are constant, so that is their one term.
    Hyperparameters constant;
    constant.relevant = {0};
    constant.relevant_variances = Vector::Ones(1);
    constant.noise = runs.learns_noise ? 1 : 0;
    return {{constant}, {}};
  }
  if (state.outputs.size() > 1 || study.basis || is_complete(study))
    return learn_standardised(study, runs, state, learner);
  const std::optional<FewTerms> few = rival(study, runs, state, learner);
  // A run is no surprise if a few terms meet it along with the others.
  const std::vector<Stray> strays =
      few && few->exact ? std::vector<Stray>() : stray_runs(study.inputs, runs.sites, learner);
  return strays.empty() ? learn_one(study, runs, few, state, learner)
                        : learn_without(strays, study, runs, state, learner);
}

}  // namespace bayeschaos
