#include "infer/warps.hpp"

#include <algorithm>

#include "support/parallel.hpp"

namespace bayeschaos {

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

std::optional<Candidate> with_knee(const Candidate& warped, const Learner& learner) {
  // Among fewer runs, some knee always suits them by chance.
  constexpr Index least_runs_for_knee = 20;
  if (warped.structure.groups[0].data->sites.size() < least_runs_for_knee || warped.exact())
    return std::nullopt;
  Structure trial = warped.structure;
  for (GroupStructure& group : trial.groups) {
    std::optional<WarpFamily> family = group.family;
    if (!family) continue;
    if (family->kind == WarpFamily::Kind::levelling) return std::nullopt;
    family->knee = true;
    group = group.on(group.training, family);
  }
  Candidate found(trial, {trial.carry_over(warped.structure, warped.point())}, learner);
  // A knee that retreats to the last runs has gained only from a longer search.
  const Training& training = *trial.groups[0].training;
  const Index column = training.sample->columns[0];
  const Warp warp = trial.decode(found.point())[0].scale.value_or(training.scale).warp(column);
  const auto beyond = [&](double y) { return !warp.covers(Vector::Constant(1, y)); };
  const auto y = training.runs.sites.y.col(column);
  if (found.at(0, "warp")[2] > 2 && std::count_if(y.begin(), y.end(), beyond) < 3)
    return std::nullopt;
  return found;
}

}  // namespace bayeschaos
