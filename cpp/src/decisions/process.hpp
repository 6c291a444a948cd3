// One output as a normal process of low rank: mean(x) + features(x) . w + remainder, for standard
// normal w. It is on the scale of the output's warp.
#pragma once

#include "bayeschaos/optimum.hpp"
#include "posterior/error_draws.hpp"

namespace bayeschaos {

/// At some points.
struct Moments {
  Vector mean;
  Matrix features;  ///< (points, rank)
};

struct Process {
  Process(const Posterior& posterior, Index output, ErrorSize size, Seed seed,
          const Execution& execution);
  /// For a search for an optimum: negated if the target says so, and on the output's own scale if
  /// that is to be averaged.
  Process(const Posterior& posterior, Index output, const Target& target, ErrorSize size, Seed seed,
          const Execution& execution);

  Index rank() const { return errors.root.cols(); }
  Moments at(const PointsRef& x, const Execution& execution = {1}) const;
  /// (inputs) The gradient at x of by_mean * mean + by_features . features.
  Vector gradient(const Vector& x, double by_mean, const Vector& by_features) const;
  /// The variance of a run that the features do not hold.
  double unshared() const { return errors.remainder + noise; }

  /// Averaged over inputs, with the same weights.
  Process averaged(const Target& target) const;

  Inputs laws;  ///< Those that statistics are over.
  ErrorDraws errors;
  Polynomial mean;
  Warp warp;
  double noise;    ///< The variance of a new run's.
  double scatter;  ///< The same if that is part of the output, and otherwise 0.
};

/// What a run does to anything that is linear in w: rows of features become rows (I - c u u').
class Conditioning {
 public:
  Conditioning(const Vector& features, double unshared);
  void apply(Matrix& rows) const;

 private:
  Vector scaled_;
};

}  // namespace bayeschaos
