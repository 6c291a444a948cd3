// The structure that a search starts from: what the options ask for, and no more.
#include "infer/structure.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/stationary.hpp"
#include "kernels/terms.hpp"
#include "kernels/white.hpp"
#include "noise/gradient_error.hpp"
#include "noise/learned_noise.hpp"

namespace bayeschaos {
namespace {

// A warp's statistics are slower, and it must earn that.
constexpr double warp_odds = 3;
// Too few runs to show how a cheaper simulator is off. That is usually by a fifth of the spread,
// and now and then by all of it.
constexpr VariancePrior unseen_discrepancy{-2.2, 2.6, 0, 4};

// Whether the terms hold every function of inputs that take only a few values each.
bool is_complete(const Problem& problem) {
  if (problem.options.ridge) return false;
  if (problem.basis) return static_cast<double>(problem.basis->size()) == problem.possible_points();
  for (Index i = 0; i < problem.inputs.size(); ++i) {
    if (problem.inputs.law(i).atoms() == 0 || problem.inputs.law(i).atoms() > 5) return false;
  }
  return true;
}

// Only repeats tell noise from the remainder. Without them the user's word that it is noise stands,
// unless the basis is fixed and may well be too small.
bool has_remainder(const Training& training) {
  const Problem& problem = training.subject.problem;
  const bool fixed = problem.options.terms || problem.options.ridge;
  return !is_complete(problem) && training.equation_degree == 0 &&
         (!training.runs.learns_noise || training.runs.sites.pure_error.deviations.rows() > 0 ||
          fixed);
}

std::vector<Extent> extents_of(const Matrix& y) {
  std::vector<Extent> extents;
  for (const auto& column : y.colwise()) extents.emplace_back(column);
  return extents;
}

// Of the outputs that are learned from, as Training::relative has them.
std::vector<Extent> learned_extents(const Training& training) {
  const std::vector<Index>& columns = training.sample->columns;
  const Matrix y = training.runs.sites.y(Eigen::indexing::all, columns) *
                   training.scale.safe_unit()(columns).cwiseInverse().asDiagonal();
  return extents_of(y.unaryExpr(&rounded));
}

// The user's own ridge, if it is given. One that is learned needs a search for where to start.
Slot leading_kernel(const Training& training) {
  const Problem& problem = training.subject.problem;
  const FitOptions& options = problem.options;
  MapPrior map;
  if (options.ridge && options.ridge->learned == 0) {
    map.base.directions = options.ridge->directions;
    for (auto direction : map.base.directions.colwise()) direction /= dense::length(direction);
  }
  const bool guide = options.ridge && options.ridge->learned > 0;
  const std::optional<IndexSet> terms = problem.basis ? problem.basis->terms()
                                        : guide       ? std::nullopt
                                                      : options.terms;
  if (options.smoothness && !guide)
    return {"stationary", Role::shared,
            std::make_shared<StationaryPrior>(problem.inputs, *options.smoothness, map, terms)};
  const Index size = map.base.size(problem.inputs);
  std::vector<int> tops(size, training.equation_degree > 0 ? training.equation_degree
                                                           : ChaosPrior::first_degree(size));
  const std::optional<Aliasing> aliasing =
      map.base.mixes() ? std::nullopt : training.sample->aliasing;
  if (aliasing) tops = aliasing->allowed(tops);
  const SpectrumPrior::Shape shape{!aliasing || !aliasing->one_at_a_time(),
                                   training.subject.belief && training.subject.rows() > 3};
  auto prior = std::make_shared<ChaosPrior>(
      problem.inputs,
      terms || map.base.mixes() ? SpectrumPrior(terms ? terms->top_degrees() : tops, shape)
                                : SpectrumPrior::of_inputs(problem.inputs, tops, shape),
      map);
  prior->terms = terms;
  prior->aliasing = aliasing;
  return {"chaos", Role::shared, prior};
}

// `seen` is about what is fitted, and `unit` is its unit.
std::shared_ptr<const Hyperprior> factor_prior(const Problem& problem, const Data& data,
                                               const Seen& seen, double unit) {
  const std::optional<Cheaper>& cheaper = problem.options.cheaper;
  if (problem.prior_is_given()) return fixed_factor_prior(1 / unit);
  if (cheaper && cheaper->scale) return fixed_factor_prior(*cheaper->scale / unit);
  const Index runs = data.sites.size();
  const Vector y = seen.values.col(0).head(runs);
  const bool opposed = runs > 2 && data.rows.inherited->variation->col(0).head(runs).dot(
                                       (y.array() - y.mean()).matrix()) < 0;
  return learned_factor_prior(*data.rows.inherited->belief, unit, opposed);
}

}  // namespace

std::vector<WarpFamily> GroupStructure::families() const {
  const Subject& subject = training->subject;
  const Index runs = data->sites.size();
  // Gradients or another simulator show the scale where a few runs would not.
  const Index least = subject.problem.options.coregional     ? 3
                      : data->slopes() > 0 || subject.belief ? 4
                                                             : 8;
  // A field's small scores have no skew worth finding.
  const bool small = subject.outputs.size() > 1 && subject.problem.is_latent(subject.outputs[0]);
  if (!subject.problem.may_warp() || subject.keeps_scale || subject.problem.prior_is_given() ||
      !subject.waits || small || subject.problem.output(subject.outputs[0]).period > 0 ||
      runs - static_cast<Index>(data->censored.rows.size()) < least ||
      is_complete(subject.problem) ||
      (training->sample->aliasing && training->sample->aliasing->one_at_a_time()))
    return {};
  return warp_families(learned_extents(*training), subject.inheritance.warp(subject.outputs[0]));
}

GroupStructure::GroupStructure(std::shared_ptr<const Training> given,
                               const std::optional<WarpFamily>& family, bool flipped)
    : training(std::move(given)), family(family), flipped(flipped), data(training->data) {
  const Subject& subject = training->subject;
  const Problem& problem = subject.problem;
  Seen seen = training->standard;
  double unit = training->scale.unit[0];
  if (family) {
    const Sites& sites = training->runs.sites;
    const auto prior = std::make_shared<WarpPrior>(*family, extents_of(sites.y),
                                                   sites.y(training->chosen, Eigen::indexing::all),
                                                   learned_extents(*training));
    set({"warp", Role::warp, prior, {}, warp_odds});
    seen = prior->apply(prior->start(Start::smooth), *data, training->relative).value_or(seen);
    Parts first;
    prior->decode(prior->start(Start::smooth), 1, nullptr, first);
    unit = first.scale ? first.scale->safe_unit()[0] : unit;
    if (subject.belief) {
      auto own = std::make_shared<Data>(*data);
      attach(own->rows, subject.inheritance.belief(subject.outputs[0], true));
      data = std::move(own);
    }
  }
  if (subject.belief) set({"inherited", Role::own, factor_prior(problem, *data, seen, unit)});
  if (data->slopes() > 0)
    set({"gradients", Role::own, gradient_error_prior(*data, seen, flipped ? -1 : 1)});
  if (training->runs.learns_noise)
    set({"noise", Role::own, learned_noise_prior(problem.options.prior ? 0 : problem.inputs.size()),
         noise_variance_prior});
  if (problem.prior_is_given()) return;
  set({"constant",
       Role::constant,
       terms_prior({problem.inputs, IndexSet(problem.inputs.size())}),
       {std::log(constant_variance)}});
  set(leading_kernel(*training));
  const std::optional<Aliasing>& aliasing = training->sample->aliasing;
  const auto* chaos = dynamic_cast<const ChaosPrior*>(slots[0].prior.get());
  const bool saturated = chaos != nullptr && chaos->aliasing && chaos->aliasing->one_at_a_time() &&
                         chaos->aliasing->saturated(chaos->spectrum.layout().top_degrees());
  if (has_remainder(*training) && !saturated)
    set({"white", Role::remainder, white_prior(), white_weight_prior});
  // A grid can show many terms to be exactly zero. They would drag a scale that is integrated out
  // down through the rounding floor, and the unseen terms with it.
  const bool grid =
      aliasing && aliasing->any_few() && !problem.basis && subject.outputs.size() == 1;
  relative = !grid && data->censored.rows.empty() && !subject.belief &&
             !problem.options.coregional && subject.rows() == subject.runs.sites.size() &&
             !(subject.runs.sites.known_variance.array() > 0).any();
  // Something else may explain nearly all of the output. Among a few rows, that could be chance.
  const bool may_vanish = (subject.belief || problem.options.coregional) &&
                          subject.rows() > 4 - (subject.belief ? 1 : 0);
  if (!relative)
    set({"amplitude", Role::amplitude, nullptr,
         may_vanish       ? vanishing_amplitude
         : subject.belief ? unseen_discrepancy
                          : VariancePrior{0, 2.5}});
  if (grid)
    set({"floor",
         Role::own,
         white_prior(),
         {std::log(100 * dense::rounding_floor(data->rows.size()))}});
}

}  // namespace bayeschaos
