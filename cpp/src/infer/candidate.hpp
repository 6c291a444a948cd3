// A structure with its modes, and the steps that every part of the search takes with one.
#pragma once

#include "infer/evidence.hpp"
#include "infer/mode.hpp"
#include "kernels/chaos_prior.hpp"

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
  /// Other structures for the same rows, which the posterior holds by their weights.
  std::vector<Candidate> rivals;
};

bool by_energy(const Candidate& a, const Candidate& b);
/// The trial replaces the best if its energy is lower, or less than `slack` higher.
void keep_better(Candidate& best, Candidate trial, double slack = 0);
/// Of two finished candidates, the worse stays as a rival of the better, with the rivals of both.
void weigh(Candidate& best, Candidate trial);

/// Where searches for its modes set out.
std::vector<Vector> starts_of(const Structure& structure);
/// With each group's leading spectrum at another start, and the remainder too unless that is a
/// ridge.
Vector restarted(const Structure& structure, Vector z, Start kind);

/// Null unless the slot has a spectrum.
const ChaosPrior* chaos_in(const Slot& slot);
/// Whether it is a grid or a one-at-a-time design. What those hide is left open by Aliasing, and no
/// other part may close it.
bool hides_something(const GroupStructure& group);
/// A large remainder in a few inputs may be an oscillation that gains nothing from a higher degree
/// until the degree is high enough.
void try_high_degrees(Candidate& best, const Learner& learner);

/// With every degree that the rows can show at z.
Structure with_visible_degrees(const Structure& structure, const Vector& z);

/// (sites, columns) Less what a constant, and a multiple of any cheaper simulator, explain of each.
Matrix unexplained_by_cheaper(const GroupStructure& group, Matrix columns);
/// (sites) That of a group's standardised runs; of a field, one combination of its outputs.
Vector values_to_explain(const GroupStructure& group, const Seen& seen);

}  // namespace bayeschaos
