#include "infer/averaging.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace bayeschaos {

// An output that inherits does so on one scale, and those of a coregional fit need the same draws.
std::vector<std::pair<const Candidate*, Index>> shares_of_draws(const Candidate& best,
                                                                Index draws) {
  const GroupStructure& group = best.structure.groups[0];
  std::vector<const Candidate*> kept{&best};
  std::vector<double> weights{1};
  for (const Candidate& rival : best.rivals) {
    const double weight = std::exp((best.energy() - rival.energy()));
    const bool other_scale =
        rival.structure.groups[0].family.has_value() != group.family.has_value();
    if (weight < 0.1 || best.structure.groups.size() > 1 ||
        (other_scale && group.training->subject.belief))
      continue;
    kept.push_back(&rival);
    weights.push_back(weight);
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::pair<const Candidate*, Index>> shares;
  for (std::size_t k = 0; k < kept.size(); ++k) {
    const auto count = std::lround(static_cast<double>(draws) * weights[k] / total);
    if (count > 0) shares.emplace_back(kept[k], count);
  }
  return shares;
}

// If one structure has a warp, that gives the central scale.
GroupState mixture_of(std::vector<GroupState> states) {
  const auto curved = std::find_if(states.begin(), states.end(),
                                   [](const GroupState& state) { return state.scale.curved(); });
  GroupState mixed = states[0];
  if (curved != states.end()) mixed.scale = curved->scale;
  std::multimap<double, Parts> placed;
  for (GroupState& state : states) {
    for (std::size_t k = 0; k < state.draws.size(); ++k) {
      Parts& parts = state.draws[k];
      if (curved != states.end() && !parts.scale) parts.scale = state.scale;
      placed.emplace((static_cast<double>(k) + 0.5) / static_cast<double>(state.draws.size()),
                     std::move(parts));
    }
  }
  mixed.draws.clear();
  for (auto& entry : placed) mixed.draws.push_back(std::move(entry.second));
  return mixed;
}

}  // namespace bayeschaos
