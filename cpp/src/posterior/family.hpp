// Outputs that are fused with other knowledge: one alone, or those of a coregional fit together.
#pragma once

#include <optional>
#include <vector>

#include "posterior/fused_output.hpp"

namespace bayeschaos {

class Family {
 public:
  /// It refers to the study.
  Family(const Study& study, std::vector<FusedOutput> outputs);

  /// One state for each output. `guide` is a fit to take a ridge's first directions from.
  std::vector<GroupState> learn(const Function* guide, const Learner& learner) const;
  /// Minus the log evidence at the first mode, of the values in their own units.
  double mode_energy(const Learner& learner) const;
  /// The states are in the order of the outputs.
  std::vector<Group> condition(std::vector<GroupState> states, const Execution& execution) const;

 private:
  struct Setting;

  Setting setting(const Function* guide, const Execution& execution) const;
  const Source* source() const { return source_ ? &*source_ : nullptr; }
  Index member_count() const;
  void check_enough() const;

  const Study& study_;
  std::vector<FusedOutput> outputs_;
  std::optional<Source> source_;
};

/// Gives a single output the sign of its gradients, and the warp, that its evidence prefers.
void choose_form(const Study& study, FusedOutput& output, const Learner& learner);

}  // namespace bayeschaos
