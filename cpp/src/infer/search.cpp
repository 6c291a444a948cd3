#include "infer/search.hpp"

#include <algorithm>

#include "infer/directions.hpp"
#include "infer/few_terms.hpp"
#include "infer/growth.hpp"
#include "infer/regimes.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/kinds.hpp"
#include "kernels/stationary.hpp"
#include "kernels/terms.hpp"
#include "noise/gradient_error.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// In log evidence. One set of terms is taken as certain, and the others' hyperparameters are not.
constexpr double few_terms_odds = 5;
constexpr double bend_odds = 1;

const ChaosPrior* chaos_in(const Slot& slot) {
  return dynamic_cast<const ChaosPrior*>(slot.prior.get());
}

const Problem& problem_of(const Structure& structure) {
  return structure.groups[0].training->subject.problem;
}

bool free_degrees(const GroupStructure& group, const Slot& slot) {
  return chaos_in(slot) != nullptr && !chaos_in(slot)->terms &&
         group.training->equation_degree == 0;
}

// What a grid or a one-at-a-time design hides is left open by Aliasing, and no other part may close
// it.
bool hides_something(const GroupStructure& group) {
  const std::optional<Aliasing>& aliasing = group.training->sample->aliasing;
  return aliasing && (aliasing->hides_terms() || aliasing->one_at_a_time());
}

void keep_better(Candidate& best, Candidate trial, double slack = 0) {
  if (trial.energy() < best.energy() + slack) best = std::move(trial);
}

// With each group's leading spectrum at another start, and the remainder too unless that is a
// ridge.
Vector restarted(const Structure& structure, Vector z, Start kind) {
  const Vector fresh = structure.start(kind);
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    const GroupStructure& group = structure.groups[q];
    const Slot* leading =
        group.find("ridge") != nullptr ? group.find("ridge") : group.find("chaos");
    if (leading == nullptr) continue;
    const auto places =
        Eigen::seqN(structure.place(q, leading->name).first, chaos_in(*leading)->spectrum.size());
    z(places) = fresh(places);
    for (const char* name : {"white", "noise"}) {
      if (group.find(name) != nullptr && leading->name == "chaos")
        z[structure.place(q, name).weight] = fresh[structure.place(q, name).weight];
    }
  }
  return z;
}

// The share of one group's variance that no polynomial holds.
double unexplained(const Structure& structure, std::size_t q, const Vector& z) {
  const Vector variances = structure.variances(structure.layout(), q, z);
  double sum = 0;
  for (Index k = 0; k < variances.size(); ++k) {
    const Slot& slot = structure.groups[q].slots[k];
    const bool polynomial =
        chaos_in(slot) != nullptr || slot.gated() || slot.name.rfind("growth", 0) == 0;
    if ((slot.weighted() && !polynomial) || slot.name == "noise") sum += variances[k];
  }
  return sum;
}

// A large remainder in a few inputs may be an oscillation that gains nothing from a higher degree
// until the degree is high enough.
void try_high_degrees(Candidate& best, const Learner& learner) {
  for (int degree = 14; degree <= ChaosPrior::highest_degree; degree += 17) {
    Structure high = best.structure;
    bool any = false;
    for (std::size_t q = 0; q < high.groups.size(); ++q) {
      Slot& slot = high.groups[q].slots[0];
      if (!free_degrees(high.groups[q], slot)) continue;
      const Index size = chaos_in(slot)->spectrum.layout().inputs();
      if (size > 4 || high.rows() < degree * size ||
          unexplained(best.structure, q, best.point()) < 1e-4)
        continue;
      slot.prior = chaos_in(slot)->with_degrees(std::vector<int>(size, degree));
      any = true;
    }
    if (!any) return;
    Candidate trial(high,
                    {restarted(high, high.carry_over(best.structure, best.point()), Start::flat)},
                    learner);
    if (!(trial.energy() < best.energy() - 3)) continue;
    best = std::move(trial);
    best.climb(learner);
  }
}

// The evidence has a narrow peak at a period, and is flat around it. Twice a period fits nearly as
// well as the period itself, so half of the best is tried too.
std::vector<Vector> starts_of(const Structure& structure) {
  const bool equation = structure.groups[0].training->equation_degree > 0;
  std::vector<Vector> starts{structure.start(Start::smooth),
                             structure.start(equation ? Start::flat : Start::rough)};
  Vector halved = starts[1];
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    const auto* prior =
        dynamic_cast<const StationaryPrior*>(structure.groups[q].slots[0].prior.get());
    for (Index k : prior != nullptr ? prior->period_coordinates() : std::vector<Index>()) {
      k += structure.place(q, "stationary").first;
      Evidence evidence(structure, {1});
      Vector unused;
      std::pair<double, double> best{HUGE_VAL, 0};
      // Evenly in the number of cycles over the input's range.
      for (int step = 12; step <= 240; ++step) {
        const double place = starts[1][k] = std::log(2 / (step / 20.0));
        best = std::min(best, {evidence.energy(starts[1], unused), place});
      }
      starts[0][k] = starts[1][k] = best.second;
      halved[k] = best.second - std::log(2);
    }
  }
  if (halved != starts[1]) starts.push_back(halved);
  return starts;
}

Candidate first_candidate(const Structure& start, const Learner& learner) {
  Candidate best(start, starts_of(start), learner);
  if (!std::isfinite(best.energy()))
    throw NumericalError("the evidence cannot be computed for these runs");
  for (std::size_t q = 0; q < start.groups.size(); ++q) {
    if (!gradients_seem_flipped(*start.groups[q].data)) continue;
    Structure flipped = best.structure;
    flipped.groups[q].flipped = true;
    flipped.groups[q] = flipped.groups[q].on(flipped.groups[q].training, std::nullopt);
    keep_better(best, {flipped, starts_of(flipped), learner});
  }
  return best;
}

// A warp of each kind, on every group that it suits. The powers are the likelier.
std::optional<Candidate> best_warp(const Structure& plain, const Learner& learner) {
  std::vector<Structure> trials;
  for (const WarpFamily::Kind kind : {WarpFamily::Kind::power, WarpFamily::Kind::logarithm,
                                      WarpFamily::Kind::decades, WarpFamily::Kind::levelling}) {
    Structure trial = plain;
    for (GroupStructure& group : trial.groups) {
      for (const WarpFamily& family : group.families()) {
        if (family.kind == kind) group = group.on(group.training, family);
      }
    }
    if (trial.groups[0].family) trials.push_back(std::move(trial));
  }
  std::vector<std::optional<Candidate>> found(trials.size());
  parallel_for(static_cast<Index>(trials.size()), learner.execution, [&](Index k) {
    Learner own = learner;
    own.execution = learner.execution.shared_among(static_cast<int>(trials.size()));
    found[k].emplace(trials[k], std::vector{starts_of(trials[k])[0]}, own);
  });
  std::optional<Candidate> best;
  for (std::optional<Candidate>& trial : found) {
    if (trial && trial->energy() < (best ? best->energy() - 1 : HUGE_VAL)) best = std::move(trial);
  }
  return best;
}

// Terms of high degree can fit the runs closely and still explode just past the last one, in an
// unbounded input. A coordinate that levels off needs lower ones, and they stay bounded.
void try_bends(Candidate& best, std::size_t q, const Learner& learner) {
  Structure trial = best.structure;
  const Slot* slot = trial.groups[q].find("chaos");
  if (slot == nullptr) return;
  auto prior = std::make_shared<ChaosPrior>(*chaos_in(*slot));
  const Vector high = prior->spectrum.decode(best.at(q, "chaos")).variances_from(3);
  for (Index i = 0; i < high.size(); ++i) {
    if (is_unbounded(prior->inputs.law(i)) && high[i] > 1e-4) prior->map.bent.push_back(i);
  }
  if (prior->map.bent.empty()) return;
  prior->map.base.bends.setZero(high.size());
  trial.groups[q].set({"chaos", Role::shared, prior, slot->weight, bend_odds});
  const Vector carried = trial.carry_over(best.structure, best.point());
  Candidate bent(trial, {restarted(trial, carried, Start::smooth), carried}, learner);
  if (bent.energy() < best.energy() + 30) bent.climb(learner);
  if (!(bent.energy() < best.energy())) return;
  prior = std::make_shared<ChaosPrior>(*chaos_in(*bent.structure.groups[q].find("chaos")));
  // The bends are then held, so that all draws share their terms.
  auto held = std::make_shared<ChaosPrior>(*prior);
  held->map = {prior->map.decode(bent.at(q, "chaos").tail(prior->map.size()))};
  held->map.base.bends = (held->map.base.bends.array() < 0.1).select(0, held->map.base.bends);
  trial.groups[q].set(
      {"chaos", Role::shared, held, trial.groups[q].find("chaos")->weight, bend_odds});
  Candidate settled(trial, {trial.carry_over(bent.structure, bent.point())}, learner);
  settled.climb(learner);
  keep_better(best, std::move(settled));
}

// The groups of `structure` that take this kind's offer, which is added to each.
std::vector<std::size_t> take_offer(Structure& structure, const KernelKind& kind) {
  std::vector<std::size_t> joined;
  for (std::size_t q = 0; q < structure.groups.size() && kind.offer != nullptr; ++q) {
    GroupStructure& group = structure.groups[q];
    if (group.training->equation_degree > 0 || hides_something(group) ||
        group.find("white") == nullptr)
      continue;
    Rows rows = group.data->rows;
    for (std::size_t later = q + 1; later < structure.groups.size(); ++later)
      rows.append(structure.groups[later].data->rows);
    const std::optional<Offer> offer = kind.offer(rows, group.training->subject.rows());
    if (!offer) continue;
    group.slots.push_back({kind.tag, Role::shared, offer->prior, offer->weight});
    joined.push_back(q);
  }
  return joined;
}

// The kernels that offer themselves take the place of the white remainder, each with a weight that
// may vanish. The white one stays only for runs that scatter, which no smooth function explains.
void add_offers(Candidate& best, const Learner& learner) {
  Structure both = best.structure;
  std::vector<std::pair<std::size_t, const char*>> added;
  for (const KernelKind& kind : kernel_kinds()) {
    for (const std::size_t q : take_offer(both, kind)) added.emplace_back(q, kind.tag);
  }
  if (added.empty()) return;
  // They are tried as small parts, and as the leading ones.
  const auto fitted = [&](const Structure& trial) {
    const Vector small = trial.carry_over(best.structure, best.point());
    Vector leading = restarted(trial, small, Start::smooth);
    for (const auto& [q, tag] : added)
      leading[trial.place(q, tag).weight] = trial.groups[q].find(tag)->weight.rough_start;
    return Candidate(trial, {small, leading}, learner);
  };
  Structure smooth = both;
  for (const auto& [q, tag] : added) smooth.groups[q].remove("white");
  Candidate found = fitted(smooth);
  if (!(found.energy() < best.energy() + 2)) keep_better(found, fitted(both), -1);
  best = std::move(found);
}

// With these terms in place of the first group's kernels.
Candidate with_few_terms(Structure structure, const FewTerms& few, const Learner& learner) {
  GroupStructure& group = structure.groups[0];
  group.remove("chaos");
  if (few.exact) group.remove("white");
  group.set({"terms",
             Role::shared,
             terms_prior({group.data->rows.inputs, few.terms}),
             {},
             few.charge + few_terms_odds});
  return {structure, starts_of(structure), learner};
}

// Its statistics then come from its coefficients, to more digits than any other form would give. In
// an unbounded input, meeting the runs says nothing of the tails.
bool is_settled(const Candidate& candidate) {
  return !any_unbounded(problem_of(candidate.structure).inputs) && candidate.exact();
}

bool may_change_coordinates(const Structure& structure) {
  const auto direct = [](const GroupStructure& group) { return group.data->rows.others.empty(); };
  return problem_of(structure).options.transform && problem_of(structure).prior_is_free() &&
         std::all_of(structure.groups.begin(), structure.groups.end(), direct);
}

// Bends and directions.
void try_maps(Candidate& best, const Learner& learner) {
  if (!may_change_coordinates(best.structure)) return;
  for (std::size_t q = 0; q < best.structure.groups.size(); ++q) {
    if (hides_something(best.structure.groups[q])) continue;
    try_bends(best, q, learner);
    try_directions(best, q, learner);
  }
}

// From a structure's first modes, with the warp, the degrees, the maps and the offers that gain.
Candidate refined(Candidate plain, const Learner& learner) {
  const Structure first = plain.structure;
  const Problem& problem = problem_of(first);
  if (problem.options.ridge && problem.options.ridge->learned > 0)
    plain = along_learned_ridge(plain, learner);
  std::optional<Candidate> warped =
      is_settled(plain) || problem.options.ridge ? std::nullopt : best_warp(first, learner);
  if (warped && !(warped->energy() < plain.energy())) warped.reset();
  plain.climb(learner);
  try_high_degrees(plain, learner);
  if (warped && !is_settled(plain)) warped->climb(learner);
  Candidate best = plain;
  if (warped && !is_settled(plain)) keep_better(best, *warped);
  try_maps(best, learner);
  // The warp was chosen without the ridge, and may only have stood in for it.
  if (best.structure.groups[0].family && best.structure.groups[0].find("ridge") != nullptr) {
    try_maps(plain, learner);
    keep_better(best, std::move(plain));
  }
  if (problem.prior_is_free() && !best.exact()) add_offers(best, learner);
  return best;
}

// The root mean square of a group's misses of runs left out, in units of its spread.
double typical_miss(const Candidate& candidate, std::size_t q) {
  Evidence evidence(candidate.structure, {1});
  Vector unused;
  if (!std::isfinite(evidence.energy(candidate.point(), unused))) return 0;
  const Vector sizes = evidence.misses(q).sizes;
  return sizes.size() > 0 ? sizes.norm() / std::sqrt(sizes.size()) : 0;
}

// A structure with a further part starts afresh, since a warp or a ridge may have stood in for that
// part. It is refined if that could make up what it lacks.
bool try_afresh(Candidate& best, const Structure& structure, const Learner& learner) {
  constexpr double within_reach = 6;
  Candidate trial(structure, starts_of(structure), learner);
  if (!(trial.energy() < best.energy() + within_reach)) return false;
  trial = refined(std::move(trial), learner);
  const bool better = trial.energy() < best.energy();
  keep_better(best, std::move(trial));
  return better;
}

// Growth with heavy-tailed inputs, and up to three boundaries in each group.
void try_rough_parts(Candidate& best, const Candidate& first, const Learner& learner) {
  Structure plain = first.structure;
  if (!may_change_coordinates(plain) || is_settled(best)) return;
  if (const auto grown = with_growth(first, learner); grown && try_afresh(best, *grown, learner))
    plain = *grown;
  for (std::size_t q = 0; q < plain.groups.size(); ++q) {
    for (int count = 0;
         count < 3 && !hides_something(plain.groups[q]) && typical_miss(best, q) > 2e-3; ++count) {
      const std::optional<Structure> divided = with_boundary(plain, q, best, learner);
      if (!divided || !try_afresh(best, *divided, learner)) break;
      plain = *divided;
    }
  }
}

}  // namespace

Candidate::Candidate(Structure given, const std::vector<Vector>& starts, const Learner& learner,
                     std::optional<StopRule> stop)
    : structure(std::move(given)), modes(starts.size()) {
  const GroupStructure& first = structure.groups[0];
  // The runs pin some coordinates far more tightly than the rest, and then the search is slower.
  if (!stop && first.find("ridge") != nullptr) stop = {150, 0.005};
  if (!stop)
    stop = {first.relative ? (first.family ? 120 : 100) : structure.cost() < 5e7 ? 200 : 80, 0.02};
  const int count = static_cast<int>(starts.size());
  parallel_for(count, learner.execution, [&](Index k) {
    modes[k] = find_mode(energy_of(structure, learner.execution.shared_among(count)), starts[k],
                         *stop, learner.minimiser);
  });
  std::stable_sort(modes.begin(), modes.end(),
                   [](const Mode& a, const Mode& b) { return a.energy < b.energy; });
}

Vector Candidate::at(std::size_t group, const std::string& name) const {
  const Structure::Place place = structure.place(group, name);
  return point().segment(place.first, place.size);
}

double Candidate::variance(std::size_t group, const std::string& name) const {
  const Slot* slot = structure.groups[group].find(name);
  return slot == nullptr
             ? 0
             : structure.variances(structure.layout(), group,
                                   point())[slot - structure.groups[group].slots.data()];
}

bool Candidate::exact() const {
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    const Slot* slot = structure.groups[q].find("chaos");
    const std::vector<Slot>& slots = structure.groups[q].slots;
    if (slot == nullptr || std::any_of(slots.begin(), slots.end(), std::mem_fn(&Slot::gated)) ||
        !(unexplained(structure, q, point()) +
              variance(q, "chaos") * chaos_in(*slot)->next_share(at(q, "chaos"), structure.rows()) <
          1e-10))
      return false;
  }
  return true;
}

Structure with_visible_degrees(const Structure& structure, const Vector& z) {
  Structure raised = structure;
  const Structure::Layout layout = structure.layout();
  Index rows = structure.rows();
  for (std::size_t q = 0; q < structure.groups.size();
       rows -= structure.groups[q++].data->rows.size()) {
    const GroupStructure& group = structure.groups[q];
    const Vector variances = structure.variances(layout, q, z);
    for (Index k = 0; k < variances.size(); ++k) {
      const Slot& slot = group.slots[k];
      if (!free_degrees(group, slot) || variances[k] < 1e-8) continue;
      // Beside a ridge, the terms in the inputs themselves are mostly remainder.
      const bool ridge = slot.name == "ridge";
      const Slot* beside = ridge ? group.find("chaos") : nullptr;
      const double rest = unexplained(structure, q, z) +
                          (beside != nullptr ? 0.1 * variances[beside - group.slots.data()] : 0);
      const ChaosPrior& prior = *chaos_in(slot);
      const Vector own = z.segment(layout.places[q][k].first, layout.places[q][k].size);
      raised.groups[q].slots[k].prior = prior.with_degrees(prior.visible_degrees(
          own, variances[k], rest, ridge ? (rows - prior.inputs.size()) / 2 : rows));
    }
  }
  return raised;
}

void Candidate::climb(const Learner& learner) {
  for (double gain = HUGE_VAL; gain > 1;) {
    const Structure raised = with_visible_degrees(structure, point());
    if (raised.layout().size == point().size()) return;
    // Terms that the old mode switched off would stay off, so one search starts afresh.
    const Vector carried = raised.carry_over(structure, point());
    Candidate trial(raised, {carried, restarted(raised, carried, Start::smooth)}, learner);
    gain = energy() - trial.energy();
    keep_better(*this, std::move(trial), 1);
  }
}

Matrix unexplained_by_cheaper(const GroupStructure& group, Matrix columns) {
  columns.rowwise() -= columns.colwise().mean();
  if (!group.data->rows.inherited) return columns;
  Vector cheaper = group.data->rows.inherited->variation->col(0).head(columns.rows());
  cheaper.array() -= cheaper.mean();
  if (const double length = dense::length(cheaper); length > 0) cheaper /= length;
  return columns - cheaper.lazyProduct(Eigen::RowVectorXd(cheaper.transpose() * columns));
}

// The weights are in no pattern, so that the outputs do not cancel.
Vector values_to_explain(const GroupStructure& group, const Seen& seen) {
  const Index outputs = seen.values.cols();
  const Vector weights =
      0.6 + Eigen::ArrayXd::LinSpaced(outputs, 1, static_cast<double>(outputs)).square().cos();
  return unexplained_by_cheaper(
      group, seen.values.topRows(group.data->sites.size()) * weights.normalized());
}

Candidate search(const Structure& start, const Learner& learner) {
  const Problem& problem = problem_of(start);
  const std::optional<FewTerms> few =
      problem.prior_is_free() ? few_terms(start.groups[0], learner.execution) : std::nullopt;
  if (few && few->exact && start.groups.size() == 1 && start.groups[0].data->rows.others.empty()) {
    Structure exact = start;
    exact.groups[0].flipped = gradients_seem_flipped(*exact.groups[0].data);
    Candidate best = with_few_terms(start, *few, learner);
    exact.groups[0] = exact.groups[0].on(exact.groups[0].training, std::nullopt);
    if (exact.groups[0].flipped) keep_better(best, with_few_terms(exact, *few, learner));
    if (std::isfinite(best.energy())) return best;
  }
  const Candidate first = first_candidate(start, learner);
  Candidate best = refined(first, learner);
  if (few) keep_better(best, with_few_terms(first.structure, *few, learner));
  try_rough_parts(best, first, learner);
  return best;
}

}  // namespace bayeschaos
