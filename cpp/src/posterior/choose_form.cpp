// A fused fit is too dear to search over its discrete choices, so it weighs a few likely ones.
#include <algorithm>
#include <cmath>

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
  // A few runs may span far less than the cheaper simulator shows that the output does.
  for (Warp& warp : warps) {
    Warp wider = warp;
    wider.lowest += theirs.lowest;
    wider.highest += warp.power < -0.1 ? 0 : theirs.highest;
    if (wider.valid()) warp = wider;
  }
  return warps;
}

// Whether the gradients of neighbouring runs point against the step in the output between them.
bool seem_flipped(const Inputs& inputs, const Sites& sites) {
  if (sites.slopes.size() == 0 || sites.size() < 3) return false;
  const Matrix slopes = sites.slopes.array().isNaN().select(0, sites.slopes);
  const Matrix t = standard_variables(inputs, sites.x);
  double agreement = 0;
  for (const Index site : thin(sites.size(), 200)) {
    Vector distances = dense::row_squares(t.rowwise() - t.row(site));
    distances[site] = HUGE_VAL;
    Index next = 0;
    distances.minCoeff(&next);
    agreement += (sites.y(next, 0) - sites.y(site, 0)) *
                 (slopes.row(next) + slopes.row(site)).dot(t.row(next) - t.row(site));
  }
  return agreement < 0;
}

void choose_warp(const Study& study, FusedOutput& output, const Learner& learner) {
  const MergedRuns& runs = output.runs();
  if (runs.learns_noise) return;
  if (study.options.cheaper && !study.options.cheaper->discrepancy) {
    output.set_warp(warp_of_cheaper(study, output.output()), learner.execution);
    return;
  }
  if (runs.constant[0] || runs.sites.size() < 4) return;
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

}  // namespace

void choose_form(const Study& study, FusedOutput& output, const Learner& learner) {
  if (seem_flipped(study.inputs, output.runs().sites)) {
    FusedOutput flipped = output;
    flipped.flip_gradients();
    if (Family(study, {flipped}).mode_energy(learner) <
        Family(study, {output}).mode_energy(learner) - 8)
      output = std::move(flipped);
  }
  if (study.may_warp()) choose_warp(study, output, learner);
}

}  // namespace bayeschaos
