// Posterior draws of an output's mean and variance, and of the parts of that variance which a
// decomposition names. Every decomposition sees the same draws.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/index_set.hpp"

namespace bayeschaos {

class Model;

struct Credit {
  Index slot;
  double weight = 1;
};

/// Sums of variance, called slots, each over the terms whose inputs meet some condition.
struct Decomposition {
  Index slots;
  /// Appends the slots that a term counts in. Only its inputs matter.
  std::function<void(Term, std::vector<Credit>&)> credit;
  /// Each slot's sum over all products of two or more of the inputs' masses.
  std::function<Vector(const Vector& masses)> interactions;
  enum class Kind : std::uint8_t { each_input, group, each_pair } kind;
  /// If it is about a group of inputs.
  std::vector<bool> members;
};

/// Each input alone, then all that each takes part in, then each one's Shapley share.
Decomposition each_input(Index inputs);
/// The members alone, then all that any of them takes part in.
Decomposition group_of(const std::vector<bool>& members);
/// Each pair alone.
Decomposition each_pair(Index inputs);

/// A row for each draw, in physical units.
struct PartialVariances {
  Matrix mean;       ///< (draws, outputs)
  Matrix variance;   ///< (draws, outputs)
  Matrix slots;      ///< (draws, outputs * slots); empty if that is past the limit of size
  Matrix summed{};   ///< (draws, slots) In that case their sum over the outputs, if it is known
  Matrix scatter{};  ///< (draws, outputs) The part of the variance that is a random simulator's, or
                     ///< empty
};

PartialVariances draw_shares(const Model& model, const Decomposition& decomposition,
                             const Execution& execution);
/// From those of a random simulator's mean function to those of its runs.
void add_scatter(const Model& model, PartialVariances& shares, const Execution& execution);
/// What draw_shares does for fields of very many outputs: it samples a few hundred that stand in
/// for them. Empty if the model has no such field.
std::optional<PartialVariances> shares_by_stand_ins(const Model& model,
                                                    const Decomposition& decomposition,
                                                    const Execution& execution);

/// What draw_shares does where the basis is not orthonormal. Dependent inputs have no pairs.
PartialVariances sampled_shares(const Model& model, const Decomposition& decomposition,
                                const Execution& execution);

}  // namespace bayeschaos
