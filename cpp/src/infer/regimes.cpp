#include "infer/regimes.hpp"

#include <algorithm>

#include "infer/splits.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/gated.hpp"
#include "kernels/terms.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

using Eigen::indexing::all;

// In log evidence, against each boundary.
constexpr double boundary_odds = 3;
// Every draw of a boundary is checked against every run.
constexpr Index most_regime_runs = 3000;
// Of the weights, beside that of the kernel which all regimes share. A jump may dwarf all else.
constexpr VariancePrior step_weight{1, 4.5, 0, 0, 0.5, 0};
constexpr VariancePrior side_weight{-0.5, 3, 0.5, 7, -0.3, 0.5};

// Those that no boundary divides.
std::vector<Regime> leaves_of(const GroupStructure& group) {
  std::vector<Regime> leaves{Regime()};
  for (const Slot& slot : group.slots) {
    const auto* prior = dynamic_cast<const GatedPrior*>(slot.prior.get());
    if (prior == nullptr || prior->size() == 0) continue;
    const std::vector<Regime::Side>& sides = prior->regime().sides;
    const auto is_parent = [&](const Regime& leaf) {
      return std::equal(leaf.sides.begin(), leaf.sides.end(), sides.begin(), sides.end() - 1,
                        [](const auto& a, const auto& b) {
                          return a.boundaries == b.boundaries && a.positive == b.positive;
                        });
    };
    leaves.erase(std::remove_if(leaves.begin(), leaves.end(), is_parent), leaves.end());
    leaves.push_back(prior->regime());
  }
  return leaves;
}

// So that no choice below depends on the output's unit.
Vector on_coarse_grid(const Vector& values) { return (values * 0x1p26).array().round() / 0x1p26; }

// Every site of a group, with its value on some scale.
struct Sited {
  Sited(const GroupStructure& group, const OutputScale& scale) {
    const Training& training = *group.training;
    Sites sites = training.runs.sites;
    sites.slopes.resize(0, 0);
    auto data = std::make_shared<Data>(group.data->rows.inputs, std::move(sites),
                                       std::vector<Observation>());
    attach(data->rows,
           training.subject.inheritance.belief(training.subject.outputs[0], scale.curved()));
    Seen seen = on_scale(*data, scale);
    seen.values = Matrix(seen.values(all, training.sample->columns));
    GroupStructure whole = group;
    whole.data = data;
    t = data->rows.t;
    y = on_coarse_grid(values_to_explain(whole, seen));
  }

  Matrix t;
  Vector y;
};

std::vector<Index> within(const Vector& open, const std::vector<Index>& sites) {
  std::vector<Index> kept;
  std::copy_if(sites.begin(), sites.end(), std::back_inserter(kept),
               [&](Index k) { return open[k] > 0; });
  return kept;
}

// Some runs, and a value at each.
struct Clue {
  std::vector<Index> runs;
  Vector values;
};

// The entry of the gradients that is furthest from a plane, at the runs that have it.
Clue least_smooth_slope(const Matrix& t, const Matrix& slopes) {
  Clue best;
  double most = 0;
  for (const auto& column : slopes.colwise()) {
    const std::vector<Index> known =
        within((!column.array().isNaN()).cast<double>(), natural_order(t.rows()));
    if (static_cast<Index>(known.size()) < 2 * t.cols()) continue;
    const Vector centred = column(known).array() - column(known).mean();
    const double left = dense::length(centred - plane_through(t(known, all), centred));
    if (!(left > std::max(most, 1e-6 * dense::length(centred)))) continue;
    most = left;
    best = {known, on_coarse_grid(centred * std::sqrt(centred.size()) / dense::length(centred))};
  }
  return best;
}

// A kink is a jump in the gradient. The runs that have none take their sides from a few of the
// boundaries that part the others.
std::vector<Split> kinks(const Matrix& t, const Matrix& slopes, Seed seed) {
  constexpr Index tries = 8;
  const auto [runs, values] = least_smooth_slope(t, slopes);
  const std::vector<Split> splits = likely_splits(t(runs, all), values);
  if (splits.empty()) return {};
  const Boundaries boundaries(t(runs, all), splits[0].sides, natural_order(t.cols()), seed);
  std::vector<Split> found;
  for (Index k = 0; k < tries && found.size() < 4 && std::isfinite(boundaries.charge()); ++k) {
    const Vector sides = 2 * boundaries.draw(k, tries).open(t).array() - 1;
    const auto same = [&](const Split& other) { return other.sides == sides; };
    if (std::none_of(found.begin(), found.end(), same))
      found.push_back({sides, splits[0].noise, splits[0].gain});
  }
  return found;
}

void add_boundary(GroupStructure& group, Regime regime,
                  const std::shared_ptr<const Boundaries>& boundaries) {
  const Inputs& inputs = group.data->rows.inputs;
  const std::vector<int> tops(inputs.size(), std::min(ChaosPrior::first_degree(inputs.size()), 6));
  const std::optional<Aliasing>& aliasing = group.training->sample->aliasing;
  const auto chaos = std::make_shared<ChaosPrior>(
      inputs, SpectrumPrior::of_inputs(inputs, aliasing ? aliasing->allowed(tops) : tops, {}),
      MapPrior());
  auto count = std::count_if(group.slots.begin(), group.slots.end(),
                             [](const Slot& slot) { return slot.gated(); });
  const auto add = [&](const std::shared_ptr<const Hyperprior>& prior, VariancePrior weight,
                       double charge) {
    group.slots.push_back({text("regime ", ++count), Role::remainder,
                           std::make_shared<GatedPrior>(regime, prior), weight, charge});
  };
  regime.sides.push_back({boundaries, true});
  add(terms_prior({inputs, IndexSet(inputs.size())}), step_weight,
      boundary_odds + boundaries->charge());
  add(chaos, side_weight, 0);
  regime.sides.back().positive = false;
  add(chaos, side_weight, 0);
}

}  // namespace

std::vector<Structure> with_boundary(const Structure& plain, std::size_t q,
                                     const OutputScale& scale, const Learner& learner) {
  const Training& training = *plain.groups[q].training;
  if (training.runs.sites.size() > most_regime_runs) return {};
  const std::vector<Index> varying = ordered_inputs(training.subject.problem.inputs);
  const Sited sited(plain.groups[q], scale);
  const Matrix t = sited.t(all, varying);
  std::vector<Structure> found;
  for (const Regime& regime : leaves_of(plain.groups[q])) {
    const Vector open = all_open(regime.gates(), sited.t);
    const std::vector<Index> learned = within(open, training.chosen);
    const std::vector<Index> sites = within(open, training.runs.sites.sorted_order());
    std::vector<Split> splits = likely_splits(t(learned, all), sited.y(learned));
    if (const Matrix& slopes = training.runs.sites.slopes; slopes.size() > 0) {
      const std::vector<Split> more = kinks(t(learned, all), slopes(learned, all), learner.seed);
      splits.insert(splits.end(), more.begin(), more.end());
    }
    for (const Split& split : splits) {
      Vector sides = Vector::Zero(open.size());
      if (sites.size() > learned.size())
        sides(sites) =
            sides_of(split, t(learned, all), sited.y(learned), t(sites, all), sited.y(sites));
      sides(learned) = split.sides;
      const auto boundaries = std::make_shared<const Boundaries>(sited.t(sites, all), sides(sites),
                                                                 varying, learner.seed);
      if (std::isfinite(boundaries->charge()))
        add_boundary(found.emplace_back(plain).groups[q], regime, boundaries);
    }
  }
  return found;
}

}  // namespace bayeschaos
