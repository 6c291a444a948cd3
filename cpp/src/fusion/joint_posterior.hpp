// The Gaussian posterior of some outputs under one draw of their hyperparameters.
//
// Every part of the prior is a block of independent normal weights, and every fact is a linear
// observation of them, so this is one call of the conditioning routine.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "bayeschaos/gaussian.hpp"
#include "fusion/source.hpp"

namespace bayeschaos {

/// Rows at one set of points, of the blocks that all draws share.
using RowCache = std::map<std::pair<const IndexSet*, const Matrix*>, Matrix>;

struct JointOutput {
  const Facts* facts;
  const Inherited* inherited;
  double unit;
};

/// How many terms of an output's own part get coefficients.
Index listed_terms(Index rows);

class JointPosterior {
 public:
  struct Piece {
    Block block;
    Vector loadings;  ///< (outputs)
    bool shared;      ///< Between the draws.
    Index first = 0;  ///< Among all weights.

    bool reaches(Index output) const { return loadings[output] != 0; }
  };

  /// `source` may be null. With a prior of the user's, no rounding floor is added.
  JointPosterior(const Source* source, const std::vector<JointOutput>& outputs,
                 const std::vector<Hyperparameters>& hypers, bool users_prior,
                 const Execution& execution);

  const std::vector<Piece>& pieces() const { return pieces_; }
  const GaussianPosterior& weights() const { return *weights_; }
  double remainder(Index output) const { return remainders_[output]; }

  /// (points, weights)
  Matrix rows(Index output, const PointsRef& x, RowCache& cache) const;
  /// What rounding adds to the variance of each.
  Vector floors(const Matrix& rows) const;
  /// Of an output's runs, each left out together with its gradient.
  Dual dual(Index output) const;
  /// The mean and the variance of the factor on an output's inherited mean.
  Eigen::Vector2d cheaper_scale(Index output) const;

 private:
  std::vector<Piece> pieces_;
  Vector remainders_;
  Vector floors_;  // (weights)
  std::vector<Index> scale_weights_;
  /// For each output, the rows of each run, its value first.
  std::vector<std::vector<std::vector<Index>>> runs_;
  std::unique_ptr<GaussianPosterior> weights_;
};

}  // namespace bayeschaos
