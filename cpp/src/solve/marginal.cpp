#include "solve/marginal.hpp"

namespace bayeschaos {

bool Marginal::factor(Sum& sum, const Matrix& residuals) {
  Index weights = 0;
  for (const FeatureBlock& block : sum.blocks) weights += block.variances.size();
  by_features_ = !sum.has_dense && weights < residuals.rows();
  return by_features_ ? factor_by_features(sum, residuals) : factor_by_rows(sum, residuals);
}

bool Marginal::factor_by_rows(Sum& sum, const Matrix& residuals) {
  sum.densify();
  factor_.swap(sum.dense);
  factor_.diagonal() =
      ((1 + options_.floor) * (factor_.diagonal() + sum.diagonal)).cwiseMax(1e-100);
  if (!dense::cholesky(factor_)) return false;
  solved_ = residuals.transpose();
  dense::forward_solve_rows(solved_, factor_);
  log_determinant_ = dense::log_determinant(factor_);
  misfit_ = solved_.squaredNorm() / static_cast<double>(residuals.cols());
  return true;
}

bool Marginal::factor_by_features(const Sum& sum, const Matrix& residuals) {
  blocks_ = sum.blocks;
  Vector variances;
  for (const FeatureBlock& block : blocks_) variances = dense::stacked(variances, block.variances);
  if (design_.size() == 0) {
    design_.resize(residuals.rows(), variances.size());
    Index first = 0;
    for (const FeatureBlock& block : blocks_) {
      design_.middleCols(first, block.design->cols()) = *block.design;
      first += block.design->cols();
    }
    floors_ = options_.floor * design_.cwiseAbs2().colwise().mean();
    if (options_.alike) gram_ = dense::product(design_.transpose(), design_);
  }
  std_ = variances.cwiseSqrt();
  diagonal_ = sum.diagonal.array() + floors_.dot(variances);
  if (options_.alike) {
    factor_ = (std_ / diagonal_[0]).asDiagonal() * gram_ * std_.asDiagonal();
  } else {
    factor_.setZero(std_.size(), std_.size());
    dense::add_gram(
        factor_, 1,
        Matrix(diagonal_.array().rsqrt().matrix().asDiagonal() * design_ * std_.asDiagonal())
            .transpose());
  }
  factor_.diagonal().array() += 1;
  if (!dense::cholesky(factor_)) return false;
  whitened_ = dense::product(Matrix(diagonal_.cwiseInverse().asDiagonal() * residuals).transpose(),
                             design_) *
              std_.asDiagonal();
  dense::forward_solve_rows(whitened_, factor_);
  dense::back_solve_rows(whitened_, factor_);
  // From the misses themselves: the shortcut through r'r cancels to nothing in a good fit.
  const Matrix misses =
      residuals - dense::product(design_, Matrix(std_.asDiagonal() * whitened_.transpose()));
  solved_ = misses.transpose() * diagonal_.cwiseInverse().asDiagonal();
  log_determinant_ = dense::log_determinant(factor_) + diagonal_.array().log().sum();
  misfit_ = (whitened_.squaredNorm() + solved_.cwiseProduct(misses.transpose()).sum()) /
            static_cast<double>(residuals.cols());
  return true;
}

// The inverse serves only the gradient, whose errors cost the sampler time but not accuracy.
void Marginal::differentiate(double precision, Adjoint& adjoint) {
  const double weight = precision / static_cast<double>(solved_.rows());
  adjoint.forget();
  dense::inverse_root(factor_, root_);
  if (by_features_) {
    differentiate_by_features(weight, adjoint);
  } else {
    dense::upper_gram(root_, adjoint.lower);
    dense::back_solve_rows(solved_, factor_);
    dense::add_gram(adjoint.lower, -weight, solved_.transpose());
    dense::clear_upper(adjoint.lower);
    // Each entry below the diagonal also stands for its mirror image, which cancels the half.
    adjoint.lower.diagonal() *= (1 + options_.floor) / 2;
    adjoint.diagonal = adjoint.lower.diagonal();
  }
  adjoint.residuals = weight * solved_.transpose();
}

void Marginal::differentiate_by_features(double weight, Adjoint& adjoint) {
  const Vector explained = 1 - dense::row_squares(root_).array();
  Eigen::ArrayXd leverages = Eigen::ArrayXd::Constant(
      diagonal_.size(), explained.sum() / static_cast<double>(diagonal_.size()));
  if (!options_.alike) {
    Matrix rows = design_ * std_.asDiagonal();
    dense::forward_solve_rows(rows, factor_);
    leverages = dense::row_squares(rows).cwiseQuotient(diagonal_);
  }
  adjoint.diagonal = ((1 - leverages) / diagonal_.array() -
                      weight * solved_.colwise().squaredNorm().transpose().array()) /
                     2;
  const Vector by_weights =
      (explained - weight * whitened_.colwise().squaredNorm().transpose()) / 2 +
      adjoint.diagonal.sum() * floors_.cwiseProduct(std_.cwiseAbs2());
  Index first = 0;
  for (const FeatureBlock& block : blocks_) {
    adjoint.of_blocks[block.design] = by_weights.segment(first, block.variances.size());
    first += block.variances.size();
  }
}

}  // namespace bayeschaos
