// Points in the far tail of a function of the inputs, with weights that undo where they were put.
//
// All is in the inputs' independent normal scores u, and after them any of a random simulator's
// scatter. Subset simulation climbs the function, a level at a time, and its last points are sorted
// into regions. The points are then drawn from a mixture of normal laws about those regions, and
// weighted by the density of u over the mixture's.
#pragma once

#include <functional>

#include "bayeschaos/execution.hpp"
#include "quadrature/lattice.hpp"

namespace bayeschaos {

/// (points) Its upper tail is wanted.
using Rising = std::function<Vector(const Matrix& u)>;

/// The tail begins at this level, or where this probability is left, whichever comes first.
struct TailStart {
  double level = HUGE_VAL;
  double probability = 0;
};

/// From the leading columns of (points, scores), which are kept within 8.
Points at_scores(const Inputs& inputs, const Matrix& all);

class TailProposal {
 public:
  /// The first function is the posterior median. The others are draws, whose tails may lie
  /// elsewhere. There are so many `hidden` scores after the inputs'. Inputs that are given by
  /// samples
  /// have no tails beyond those, and are sampled as they are.
  TailProposal(Inputs inputs, Index hidden, const std::vector<Rising>& functions,
               const std::vector<TailStart>& starts, Seed seed, const Execution& execution);

  struct Sample {
    Matrix u;
    Points x;
    Eigen::ArrayXd weights;  ///< Their sum over some points is the probability of where those lie.

    /// The levels that have these probabilities above them, given a function's values at x.
    Vector levels(const Vector& values, const Vector& probabilities) const;
  };
  /// Of about so many points.
  Lattice lattice(Index points) const { return {points, size_ + 1}; }
  Sample sample(const Lattice& lattice, Random& random) const;

  /// For each region of the median's tails, a point in it, in scores.
  const std::vector<Vector>& regions() const { return regions_; }
  /// How far out the farthest region of the median lies; or of the draws, if it has none.
  double reach() const { return reach_; }

 private:
  // Normal about its centre, with one standard deviation along that and another across it.
  struct Part {
    Vector centre;
    double along;
    double across;
    double weight;
  };

  Inputs inputs_;
  Index size_;
  std::vector<Part> parts_;
  std::vector<Vector> regions_;
  double reach_ = 0;
};

}  // namespace bayeschaos
