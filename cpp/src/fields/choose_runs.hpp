// Which runs a field is learned from.
//
// A run's latent values are fitted as exact. Those of a run that lacks most of its curve are only
// guesses, and those of a run that went wrong follow no function. Either can spoil the rest, so the
// field is also learned without such runs, and all the runs are then predicted.
#pragma once

#include "fields/learn_field.hpp"

namespace bayeschaos {

struct ChosenRuns {
  std::vector<Index> used;  ///< Those that `learned` has rows for.
  std::vector<Index> doubted;
  LearnedField learned;
};

ChosenRuns choose_runs(const FieldRuns& runs, bool transform, const Execution& execution);

/// The runs that have at least this share of the field's variance outside long gaps.
std::vector<Index> runs_that_show(const FieldRuns& runs, double share);

}  // namespace bayeschaos
