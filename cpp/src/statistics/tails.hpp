// Probabilities and quantiles far in the tail of one quantity, by importance sampling on draws.
#pragma once

#include "bayeschaos/limits.hpp"
#include "posterior/model.hpp"
#include "statistics/tail_proposal.hpp"

namespace bayeschaos {

/// Plain sampling is left for anything that is rarer than this.
constexpr double rare = 1e-2;

/// The upper tail of a function from (points, the model's outputs that are listed) to (points).
class Tail {
 public:
  Tail(const Posterior& posterior, const std::vector<Index>& outputs,
       const std::function<Vector(const Matrix&)>& function, const std::vector<TailStart>& starts,
       const Execution& execution);

  /// (draws, size) Of sums of weights, which `sums` gives from the values at a sample.
  using Sums = std::function<Vector(const TailProposal::Sample&, const Vector& values)>;
  Matrix draws(Index size, const Sums& sums, bool is_share, const Execution& execution) const;
  /// (draws, levels) The probabilities above these, which must rise.
  Matrix above(const Vector& levels, const Execution& execution) const;
  /// (draws, probabilities) The levels that have these above them.
  Matrix levels(const Vector& probabilities, const Execution& execution) const;

  Vector median(const Points& x) const { return model_->mean_function()(x, {1}); }
  /// The same at (points, scores), with a random simulator's scatter.
  Vector at(const Matrix& u) const;
  const TailProposal& proposal() const { return proposal_; }

 private:
  std::shared_ptr<const Model> model_;
  TailProposal proposal_;
};

/// Throws std::invalid_argument unless these are limits on the posterior's outputs.
void check_limits(const Posterior& posterior, const std::vector<Limit>& limits);
/// Of a quantity that is above 0 where any limit is broken, or all are.
Tail tail_beyond(const Posterior& posterior, std::vector<Limit> limits, bool all,
                 const Execution& execution);

}  // namespace bayeschaos
