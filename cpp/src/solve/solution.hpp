// The Gaussian posterior under one draw of the hyperparameters, in two forms: by the covariance of
// the rows, or by the precision of the features' weights.
#pragma once

#include <memory>

#include "bayeschaos/gaussian.hpp"
#include "solve/system.hpp"

namespace bayeschaos {

/// Variances are the same for every column, in units of the overall scale.
struct PointMoments {
  Matrix mean;      ///< (points, columns)
  Vector variance;  ///< (points)
};

class Solution {
 public:
  Solution(std::unique_ptr<System> system, double floor)
      : system_(std::move(system)), floor_(floor) {}
  virtual ~Solution() = default;

  const System& system() const { return *system_; }
  /// The share of the prior variance that is added to every row and prediction, against rounding.
  double floor() const { return floor_; }

  /// (weights, columns) The posterior mean of the standard weights.
  virtual Matrix weights() const = 0;
  /// (count, weights) Draws of them less their mean.
  virtual Matrix draw_errors(Index count, Random& random) const = 0;
  /// (weights, weights) Only for a prior that is all features; otherwise empty.
  virtual Matrix covariance() const { return {}; }
  /// Of the sum of the outputs times `mix`.
  virtual PointMoments predict(const Vector& mix, const Rows& points,
                               FeatureCache& cache) const = 0;

  /// These are as in GaussianPosterior.
  virtual Dual dual() const = 0;
  virtual std::vector<Matrix> precision_blocks(
      const std::vector<std::vector<Index>>& sets) const = 0;
  virtual Matrix misfit() const = 0;
  /// The mean of the dual's precisions, roughly.
  virtual double typical_precision() const { return dual().precision.mean(); }

 protected:
  std::unique_ptr<System> system_;
  double floor_;
};

/// Takes the form that suits the system. A prior that is `given` gets no rounding floor.
std::shared_ptr<const Solution> solve(std::vector<Given> outputs, bool given,
                                      const Execution& execution);

/// Factors the rows' exact covariance, and lists the features that they can show.
std::shared_ptr<const Solution> solve_by_rows(std::unique_ptr<System> system, double floor,
                                              const Execution& execution);
/// For a system that is all features.
std::shared_ptr<const Solution> solve_by_features(std::unique_ptr<System> system, double floor,
                                                  const Execution& execution);
/// The same for values that far outnumber the features, whose design is never kept whole.
std::shared_ptr<const Solution> solve_in_blocks(std::unique_ptr<System> system, double floor,
                                                const Execution& execution);

}  // namespace bayeschaos
