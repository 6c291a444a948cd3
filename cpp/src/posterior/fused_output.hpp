// One output of a fused fit, on its way from the user's units to standardised facts.
#pragma once

#include <memory>
#include <vector>

#include "fusion/output_prior.hpp"
#include "posterior/group.hpp"

namespace bayeschaos {

class FusedOutput {
 public:
  /// It refers to the study.
  FusedOutput(const Study& study, Index output, const Execution& execution);

  Index output() const { return output_; }
  const MergedRuns& runs() const { return runs_; }
  const std::shared_ptr<const Inherited>& inherited() const { return inherited_; }
  /// Whether there is more to it than runs.
  bool has_functionals() const { return runs_.sites.slopes.size() > 0 || !observations_.empty(); }
  /// Whether it has no runs, and derivatives that are observed: a differential equation alone.
  bool is_equation() const;
  /// Runs, gradient entries and observations.
  Index rows() const;
  /// Whether a plain fit of its runs says all: nothing else is known, or it is constant.
  bool is_plain() const;

  /// Takes the gradients to have been given with the wrong sign.
  void flip_gradients() { flipped_ = true; }
  void set_warp(const Warp& warp, const Execution& execution);
  /// With an offset and a unit, and no draws.
  GroupState first_state() const;
  OutputPlan plan(const GroupState& state, const Source* source) const;
  /// With at most `rows` rows, in a canonical form, to learn from; or else all as they are.
  Facts facts(const GroupState& state, std::optional<Index> rows, const Execution& execution) const;

 private:
  double offset() const;
  /// Zero if nothing varies.
  double unit(double offset) const;

  const Study* study_;
  Index output_;
  MergedRuns runs_;
  Warp warp_;
  bool flipped_ = false;
  Sites sites_;                            // On its scale.
  std::vector<Observation> observations_;  // Each of typical size 1, with repeats merged.
  std::shared_ptr<const Inherited> inherited_;
};

}  // namespace bayeschaos
