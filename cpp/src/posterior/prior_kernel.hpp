// The covariance that one draw of the default prior gives, over all its terms.
#pragma once

#include <optional>

#include "inference/hyperparameters.hpp"

namespace bayeschaos {

/// Some of its terms, which are independent.
struct ListedTerms {
  Basis basis;
  Vector variances;
  double rest;  ///< The variance of the others.
};

class PriorKernel {
 public:
  /// What it needs of some points.
  struct Tables {
    Matrix own;
    Matrix ridge;
  };

  PriorKernel(const Inputs& inputs, const Hyperparameters& hyper);

  const Spectrum& spectrum() const { return spectrum_; }
  Tables tabulate(const PointsRef& x) const;
  /// Gives one of the ridge's sums these values, whatever the inputs are.
  void move_along(Index direction, const Vector& sums, Tables& tables) const;
  /// The lower triangle, with `diagonal` added.
  Matrix among(const Tables& tables, const Vector& diagonal, const Execution& execution) const;
  Matrix between(const Tables& left, const Tables& right) const;
  Vector variances(const Tables& tables) const;
  /// As Spectrum::leading_terms, with the ridge's after them.
  ListedTerms listed(Index count, double least) const;

 private:
  Spectrum spectrum_;
  std::optional<RidgePart> ridge_;
  std::vector<Range> limits_;
  Factors factors_;
};

}  // namespace bayeschaos
