#include "infer/chains.hpp"

#include <algorithm>

#include "support/order.hpp"

namespace bayeschaos {
namespace {

// So few leave the amplitude open over decades, and its tail then sets every interval.
bool has_few_rows(const Structure& structure) {
  return structure.rows() <= 4 && structure.groups[0].find("amplitude") != nullptr;
}

// Less sampling where an evaluation is dear. Small problems are cheap and their posteriors broad,
// so they get more.
SamplerOptions sampler_budget(const Structure& structure) {
  const GroupStructure& first = structure.groups[0];
  const double cost = structure.cost();
  const double effort = std::clamp(std::sqrt(1e6 / cost),
                                   cost < 5e7   ? 0.8
                                   : cost < 3e8 ? 0.6
                                                : 0.4,
                                   2.0);
  // The mode of a ridge in many inputs overfits, and chains are slow to leave it.
  const bool ridge = first.find("ridge") != nullptr;
  SamplerOptions options;
  options.warmup = static_cast<int>((ridge ? 48 : 24) * effort);
  const bool dozens = structure.rows() > 16 && structure.rows() <= 64;
  const int lengths = has_few_rows(structure) ? 16 : dozens ? 2 : 1;
  options.length = lengths * static_cast<int>(32 * effort);
  options.leapfrog_steps = has_few_rows(structure) ? 12 : 6;
  options.least_effective_size = 12;
  const bool dear = first.data->slopes() > 0 ? cost > 1e7 : cost > (ridge ? 4e8 : 5e7);
  options.retries = dear ? 1 : cost > 1e7 ? 2 : 3;
  const Structure::Layout layout = structure.layout();
  // Kernels that stand in for each other trade weight slowly, and that changes no result.
  options.monitored.clear();
  const std::vector<Slot>& slots = structure.groups[0].slots;
  for (std::size_t k = 0; k < slots.size(); ++k) {
    const Structure::Place place = layout.places[0][k];
    if (place.weight >= 0 && !slots[k].weighted()) options.monitored.push_back(place.weight);
    for (Index j = 0; k == 0 && j < std::min(place.size, SpectrumPrior::shared_size); ++j)
      options.monitored.push_back(place.first + j);
  }
  if (layout.size < 3) options.leapfrog_steps = 3;
  return options;
}

// The runs may pin some coordinates far too tightly for the warm-up to find, so those are measured.
Vector step_scales(const Candidate& candidate, const Execution& execution) {
  const Structure& structure = candidate.structure;
  const Structure::Layout layout = structure.layout();
  const Objective energy = energy_of(structure, execution);
  Vector scales = Vector::Ones(layout.size);
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    for (std::size_t k = 0; k < structure.groups[q].slots.size(); ++k) {
      const Slot& slot = structure.groups[q].slots[k];
      const Structure::Place place = layout.places[q][k];
      if (slot.weight.steepness > 0 && slot.name == "chaos") scales[place.weight] = 0.5;
      if (place.size == 0) continue;
      scales.segment(place.first, place.size) = slot.prior->step_scales();
      std::vector<Index> unknown;
      for (Index j = place.first; j < place.first + place.size; ++j) {
        if (scales[j] == 0) unknown.push_back(j);
      }
      if (unknown.empty()) continue;
      const Vector measured =
          (1 + curvature_at(energy, candidate.point(), unknown).diagonal().array().abs() / 4)
              .rsqrt();
      // A weight's own curvature is low if it is most of its direction.
      const Index weights =
          slot.name == "ridge"
              ? measured.size() / (structure.groups[q].data->rows.inputs.size() + 1)
              : measured.size();
      scales(unknown) = measured;
      for (Index j = weights; j < measured.size(); ++j)
        scales[unknown[j]] =
            std::min(measured[j], 10 * measured.tail(measured.size() - weights).minCoeff());
    }
  }
  return scales;
}

}  // namespace

Samples sample_from(const Candidate& candidate, const Learner& learner) {
  constexpr int chain_count = 2;
  if (candidate.point().size() == 0) return {Matrix(0, 1), {}};
  std::vector<Chain> chains;
  for (int chain = 0; chain < chain_count; ++chain) {
    // A rival mode gets a chain of its own, so that the diagnostics can see a disagreement.
    const Mode& rival = candidate.modes[chain % candidate.modes.size()];
    const Mode& start = rival.energy < candidate.modes[0].energy + 3 ? rival : candidate.modes[0];
    chains.push_back(
        {energy_of(candidate.structure, learner.execution.shared_among(chain_count)), start.point});
  }
  SamplerOptions options = sampler_budget(candidate.structure);
  options.step_scales = step_scales(candidate, learner.execution);
  return sample(chains, options, learner.seed, learner.execution, learner.progress);
}

Matrix kept_draws(const Structure& structure, const Matrix& points, Index count) {
  std::vector<Index> kept = thin(points.cols(), count);
  if (has_few_rows(structure)) {
    const std::vector<Index> order =
        falling_order(points.row(structure.place(0, "amplitude").weight));
    for (Index& k : kept) k = order[k - points.cols() / (2 * count)];
    std::sort(kept.begin(), kept.end());
  }
  return points(Eigen::indexing::all, kept);
}

Structure polish(const Candidate& few, const std::shared_ptr<const Training>& training,
                 Matrix& draws, const Learner& learner) {
  Structure many = few.structure;
  many.groups[0] = many.groups[0].on(training, many.groups[0].family);
  Mode mode{many.carry_over(few.structure, few.point()), HUGE_VAL};
  for (int round = 0; round < 3; ++round) {
    const Structure raised = with_visible_degrees(many, mode.point);
    if (round > 0 && raised.layout().size == mode.point.size()) break;
    const Mode found =
        find_mode(energy_of(raised, learner.execution), raised.carry_over(many, mode.point),
                  {round == 0 ? 35 : 20, 0.2}, learner.minimiser);
    if (round > 0 && !(found.energy < mode.energy)) break;
    const double gain = mode.energy - found.energy;
    many = raised;
    mode = found;
    if (gain < 10) break;
  }
  const Vector centre = many.carry_over(few.structure, few.point());
  Matrix departures(mode.point.size(), draws.cols());
  for (Index k = 0; k < draws.cols(); ++k)
    departures.col(k) = many.carry_over(few.structure, draws.col(k)) - centre;
  departures *=
      std::sqrt(static_cast<double>(few.structure.rows()) / static_cast<double>(many.rows()));
  // A typical draw lies half a unit of energy above the mode for each coordinate.
  const Objective at = energy_of(many, learner.execution);
  Vector unused;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double rise = std::max(at(mode.point + departures.col(0), unused),
                                 at(mode.point + departures.col(draws.cols() - 1), unused)) -
                        mode.energy;
    const double excess = 2 * rise / static_cast<double>(std::max<Index>(mode.point.size(), 4));
    if (excess < 1.5) break;
    departures /= std::clamp(excess, 1.5, 30.0);
  }
  draws = departures.colwise() + mode.point;
  return many;
}

}  // namespace bayeschaos
