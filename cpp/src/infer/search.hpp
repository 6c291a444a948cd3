// The search among structures. Each step adds or changes one part, finds the mode again, and keeps
// the change if the energy falls by more than the part is charged.
#pragma once

#include <optional>

#include "infer/evidence.hpp"
#include "infer/mode.hpp"

namespace bayeschaos {

/// A structure, and the modes that were found for it.
struct Candidate {
  Candidate(Structure given, const std::vector<Vector>& starts, const Learner& learner,
            std::optional<StopRule> stop = std::nullopt);

  const Vector& point() const { return modes[0].point; }
  /// The one to compare it by.
  double energy() const { return modes[0].energy + structure.charge(); }
  /// One slot's coordinates at the best mode.
  Vector at(std::size_t group, const std::string& name) const;
  /// And its variance there; 0 if there is no such slot.
  double variance(std::size_t group, const std::string& name) const;

  /// Raises degrees for as long as the evidence gains by it.
  void climb(const Learner& learner);
  /// Whether about as many terms as rows leave nothing of the variance.
  bool exact() const;

  Structure structure;
  std::vector<Mode> modes;  ///< Best first.
};

/// From a default structure: its modes, and those with each part that the options allow and the
/// evidence calls for.
Candidate search(const Structure& start, const Learner& learner);

/// With every degree that the rows can show at z.
Structure with_visible_degrees(const Structure& structure, const Vector& z);

/// (sites, columns) Less what a constant, and a multiple of any cheaper simulator, explain of each.
Matrix unexplained_by_cheaper(const GroupStructure& group, Matrix columns);
/// (sites) That of a group's standardised runs; of a field, one combination of its outputs.
Vector values_to_explain(const GroupStructure& group, const Seen& seen);

}  // namespace bayeschaos
