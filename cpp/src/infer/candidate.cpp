#include "infer/candidate.hpp"

#include <algorithm>
#include <utility>

#include "kernels/stationary.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

bool free_degrees(const GroupStructure& group, const Slot& slot) {
  return chaos_in(slot) != nullptr && !chaos_in(slot)->terms &&
         group.training->equation_degree == 0;
}

// The share of one group's variance that no polynomial holds.
double unexplained(const Structure& structure, std::size_t q, const Vector& z) {
  const Vector variances = structure.variances(structure.layout(), q, z);
  double sum = 0;
  for (Index k = 0; k < variances.size(); ++k) {
    const Slot& slot = structure.groups[q].slots[k];
    const bool polynomial = chaos_in(slot) != nullptr || slot.gated() || slot.grows();
    if ((slot.weighted() && !polynomial) || slot.name == "noise") sum += variances[k];
  }
  return sum;
}

}  // namespace

const ChaosPrior* chaos_in(const Slot& slot) {
  return dynamic_cast<const ChaosPrior*>(slot.prior.get());
}

bool hides_something(const GroupStructure& group) {
  const std::optional<Aliasing>& aliasing = group.training->sample->aliasing;
  return aliasing && (aliasing->hides_terms() || aliasing->one_at_a_time());
}

bool by_energy(const Candidate& a, const Candidate& b) { return a.energy() < b.energy(); }

void keep_better(Candidate& best, Candidate trial, double slack) {
  if (trial.energy() < best.energy() + slack) best = std::move(trial);
}

void weigh(Candidate& best, Candidate trial) {
  if (!std::isfinite(trial.energy())) return;
  if (by_energy(trial, best)) std::swap(best, trial);
  for (Candidate& rival : std::exchange(trial.rivals, {})) best.rivals.push_back(std::move(rival));
  best.rivals.push_back(std::move(trial));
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

Candidate::Candidate(Structure given, const std::vector<Vector>& starts, const Learner& learner,
                     std::optional<StopRule> stop)
    : structure(std::move(given)), modes(starts.size()) {
  const GroupStructure& first = structure.groups[0];
  // With hundreds of runs and of inputs, a second start is dear and finds the same mode.
  if (!stop && structure.cost() > 4e8 && first.data->rows.values_only()) modes.resize(1);
  // The runs pin some coordinates far more tightly than the rest, and then the search is slower.
  if (!stop && first.find("ridge") != nullptr) stop = {150, 0.005};
  if (!stop)
    stop = {first.relative ? (first.family ? 120 : 100) : structure.cost() < 5e7 ? 200 : 80, 0.02};
  stop->tolerance += learner.behind / 100;
  const int count = static_cast<int>(modes.size());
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

}  // namespace bayeschaos
