// One output under one draw of the hyperparameters: a Gaussian posterior over a basis.
#pragma once

#include <memory>

#include "basis/union.hpp"
#include "solve/solution.hpp"

namespace bayeschaos {

/// Means are of the standardised output, with a column for each that was given. Variances and
/// errors are the same for every column, in units of the overall scale.
class Component {
 public:
  Component(std::shared_ptr<const Solution> solution, Index output);

  /// The functions that have coefficients of their own.
  const Basis& basis() const { return basis_; }
  /// (basis.size, columns)
  const Matrix& mean() const { return mean_; }
  /// (basis.size, count) Draws of the coefficients less their mean.
  Matrix draw_errors(Index count, Random& random) const;
  /// (basis.size, basis.size) Of the coefficients, for a prior that is all features.
  Matrix covariance() const;
  /// The variance of all that the basis leaves out.
  double rest() const { return rest_; }

  /// The features that reach this output.
  struct LoadedPiece {
    const Piece* piece;
    double loading;
    std::vector<Index> places;  ///< Of their basis, in this one.
  };
  const std::vector<LoadedPiece>& shares() const { return shares_; }

  /// The members of a mixture share one cache for the same points.
  PointMoments predict(const Rows& points, FeatureCache& cache) const;
  /// (points) Of its errors with those of another output under the same draw.
  Vector covariance_with(const Component& other, const Rows& points, FeatureCache& cache) const;

  /// Of its first rows, the runs. Those with the same number among `clusters` are left out
  /// together, with their gradients. A censored run's residual is from its bound.
  Dual dual(const std::vector<Index>& clusters) const;
  const Solution& solution() const { return *solution_; }
  /// Its place among the solution's outputs.
  Index output() const { return output_; }

  /// The posterior mean of the factor on a cheaper simulator, and draws less that mean.
  double factor() const { return factor_; }
  Vector factor_errors(Index count, Random& random) const;

 private:
  /// From (weights, columns) standard weights, leaving out the prior mean.
  Matrix coefficients(const Matrix& weights) const;

  std::shared_ptr<const Solution> solution_;
  Index output_;
  std::vector<LoadedPiece> shares_;
  Basis basis_;
  Matrix mean_;
  double rest_ = 0;
  double factor_ = 0;
};

}  // namespace bayeschaos
