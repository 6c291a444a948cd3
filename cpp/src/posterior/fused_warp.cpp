// A fused fit is too dear to search over warps with, so it weighs a few likely ones.
#include <algorithm>

#include "inference/warp_search.hpp"
#include "posterior/family.hpp"
#include "posterior/inherit.hpp"

namespace bayeschaos {
namespace {

std::vector<Warp> candidates(const Study& study, const FusedOutput& output,
                             const Learner& learner) {
  const Sites& sites = output.runs().sites;
  const Vector y = sites.y;
  std::vector<Warp> warps;
  const auto add = [&](const Warp& warp) {
    const auto alike = [&](const Warp& old) {
      return old.origin == warp.origin && std::abs(old.power - warp.power) < 1e-3;
    };
    if (!warp.identity() && std::none_of(warps.begin(), warps.end(), alike)) warps.push_back(warp);
  };
  const Warp theirs = warp_of_cheaper(study, output.output());
  if (!theirs.identity()) add(warp_about(y, theirs.origin, theirs.power));
  if (output.has_functionals() && is_wide(y)) add(warp_about(y, 0, 0));
  add(best_warp(study.inputs, sites, learner));
  return warps;
}

}  // namespace

void choose_warp(const Study& study, FusedOutput& output, const Learner& learner) {
  const MergedRuns& runs = output.runs();
  if (runs.learns_noise || runs.constant[0] || runs.sites.size() < 4) return;
  const std::vector<Warp> warps = candidates(study, output, learner);
  if (warps.empty()) return;
  double least = Family(study, {output}).mode_energy(learner) - warp_margin;
  FusedOutput trial = output;
  for (const Warp& warp : warps) {
    trial.set_warp(warp, learner.execution);
    if (const double energy = Family(study, {trial}).mode_energy(learner); energy < least) {
      least = energy;
      output = trial;
    }
  }
}

}  // namespace bayeschaos
