// From draws that were learned on some of the runs to draws for many more.
//
// Sampling on them all would cost the cube of their number, hundreds of times over. Instead the
// mode is found again, and the draws keep their departures from it, shrunk.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/search.hpp"

namespace bayeschaos {

/// `draws` has a column for each, in the space of `few`; `many` is that space on all the runs.
/// Returns the space that the draws are then in.
template <class Space>
Space polish(const Search<Space>& few, Space many, bool free_degrees, Matrix& draws,
             const Learner& learner) {
  Vector mode = few.modes[0].point;
  double energy = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    const Space raised = free_degrees ? many.with_degrees(many.felt(mode)) : many;
    if (round > 0 && raised.degrees() == many.degrees()) break;
    const Mode found = find_mode(raised.energy(learner.execution), raised.carry_over(many, mode),
                                 {round == 0 ? 35 : 20, 0.2}, learner.minimiser);
    if (round > 0 && !(found.energy < energy)) break;
    const double gain = energy - found.energy;
    many = raised;
    mode = found.point;
    energy = found.energy;
    if (gain < 10) break;
  }
  Matrix departures(mode.size(), draws.cols());
  for (Index k = 0; k < draws.cols(); ++k)
    departures.col(k) = many.carry_over(few.space, draws.col(k) - few.modes[0].point);
  departures *= std::sqrt(static_cast<double>(few.space.rows()) / static_cast<double>(many.rows()));
  // A typical draw lies half a unit of energy above the mode for each coordinate.
  const Objective at = many.energy(learner.execution);
  Vector unused;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double rise = std::max(at(mode + departures.col(0), unused),
                                 at(mode + departures.col(draws.cols() - 1), unused)) -
                        energy;
    const double excess = 2 * rise / static_cast<double>(mode.size());
    if (excess < 1.5) break;
    departures /= std::clamp(excess, 1.5, 30.0);
  }
  draws = departures.colwise() + mode;
  return many;
}

}  // namespace bayeschaos
