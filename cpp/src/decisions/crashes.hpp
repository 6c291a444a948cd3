// Where the simulator works: a Gaussian process that is above 0 at the runs that failed, and below
// it at those that finished. Its covariance is the likeliest of a few, from one input alone to a
// curved boundary in all, each with and without failures that come at random.
#pragma once

#include "bayeschaos/posterior.hpp"

namespace bayeschaos {

class CrashModel {
 public:
  /// `failed` are the posterior's rows that count as crashes.
  CrashModel(const Posterior& posterior, const std::vector<Index>& failed);

  /// (points)
  Vector chance(const PointsRef& x) const;
  /// Its normal score, if any run failed.
  Vector score(const PointsRef& x) const;
  /// The chance that lies this share of the way from the least at any run to 1.
  double between(double share) const { return least_ + share * (1 - least_); }
  bool any() const { return factor_.size() > 0; }
  /// (draws) Of its mean over these points.
  Vector mean_draws(const PointsRef& x, Index count, Seed seed) const;

 private:
  struct Covariance {
    Matrix operator()(const Matrix& a, const Matrix& b) const;
    double variance(const Eigen::RowVectorXd& t) const;

    Vector scales;  // (inputs) Of the standard variables.
    double length;  // Of its curved part; 0 for none.
    double noise;
  };
  // (points, runs) On standard weights. `rest` gets the variance that those leave, with the noise.
  Matrix features(const PointsRef& x, Vector& rest) const;

  Inputs inputs_;
  Matrix t_;  // Empty if no run failed.
  Covariance covariance_{};
  Matrix factor_;
  double least_ = 0;
  // Of the weights.
  Vector mean_;
  Matrix spread_;
};

}  // namespace bayeschaos
