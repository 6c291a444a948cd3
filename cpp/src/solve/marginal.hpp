// The marginal likelihood of the rows, and its gradient, in the smaller of two forms:
//
//   rows x rows           factor  K = dense + F V F' + D
//   features x features   factor  I + S F' inverse(D) F S,  with S S = V, if nothing is dense
#pragma once

#include "parts/sum.hpp"

namespace bayeschaos {

/// A workspace for one thread. The columns of residuals share the covariance K.
class Marginal {
 public:
  struct Options {
    /// The share of K's diagonal that is added to it, against rounding.
    double floor;
    /// Whether the diagonal's entries are all equal, whatever the hyperparameters. Then only the
    /// sum of the gradient in them need be right.
    bool alike;
  };

  explicit Marginal(Options options) : options_(options) {}

  /// False if K cannot be factored. It uses up the sum, and the other calls are about that one.
  bool factor(Sum& sum, const Matrix& residuals);
  double log_determinant() const { return log_determinant_; }
  /// The mean over the columns of r' inverse(K) r.
  double misfit() const { return misfit_; }
  /// Of (log_determinant + precision * misfit) / 2: the entries lower, of_blocks, diagonal and
  /// residuals.
  void differentiate(double precision, Adjoint& adjoint);

 private:
  bool factor_by_rows(Sum& sum, const Matrix& residuals);
  bool factor_by_features(const Sum& sum, const Matrix& residuals);
  void differentiate_by_features(double weight, Adjoint& adjoint);

  Options options_;
  bool by_features_ = false;
  double log_determinant_ = 0;
  double misfit_ = 0;
  Matrix factor_;
  Matrix root_;
  Matrix solved_;  // (columns, rows) inverse(K) r, or on its way there.

  std::vector<FeatureBlock> blocks_;
  Matrix design_;  // Of all the blocks.
  Matrix gram_;    // design' design, if the diagonal is alike.
  Vector floors_;  // What each weight's variance adds to the diagonal.
  Vector std_;
  Vector diagonal_;
  Matrix whitened_;  // (columns, weights) The posterior mean, over std_.
};

}  // namespace bayeschaos
