#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "solve/factorisation.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// An exact observation is given this share of its prior standard deviation as noise. Any less,
// and rounding in the rows would pass for information.
constexpr double exact_share = 1e-10;

// One over each observation's standard deviation.
Vector row_weights(const Observations& data) {
  const Eigen::ArrayXd prior = dense::row_squares(data.rows).cwiseSqrt();
  const Eigen::ArrayXd noise = data.noise_variance.cwiseSqrt();
  return (noise > 0).select(noise.max(1e-15 * prior), exact_share * prior).max(1e-100).inverse();
}

// Its lower triangle. The rows are weighted a few at a time, which stay in the cache.
Matrix precision_of(const Matrix& rows, const Vector& weights, const Execution& execution) {
  constexpr Index block_rows = 320;
  Matrix precision = dense::fresh(rows.cols(), rows.cols());
  precision.setIdentity();
  if (weights.minCoeff() == weights.maxCoeff()) {
    dense::add_gram(precision, weights[0] * weights[0], rows.transpose(), execution);
    return precision;
  }
  Matrix block;
  for (Index first = 0; first < rows.rows(); first += block_rows) {
    const Index count = std::min(block_rows, rows.rows() - first);
    block.noalias() = weights.segment(first, count).asDiagonal() * rows.middleRows(first, count);
    dense::add_gram(precision, 1, block.transpose(), execution);
  }
  return precision;
}

// Of the weighted rows over the identity. Its R is the precision's Cholesky factor, reached
// without squaring the condition number.
Eigen::HouseholderQR<Matrix> orthogonalise(const Matrix& weighted) {
  const Matrix identity = Matrix::Identity(weighted.cols(), weighted.cols());
  return Eigen::HouseholderQR<Matrix>(dense::stacked(weighted, identity));
}

Matrix padded(const Matrix& top, Index zeros) {
  return dense::stacked(top, Matrix(Matrix::Zero(zeros, top.cols())));
}

class PrecisionForm final : public Factorisation {
 public:
  // The precision is factor factor', and the mean solves factor' mean = projected'.
  PrecisionForm(Observations observed, Vector weights, Matrix factor, Matrix projected)
      : Factorisation(std::move(observed)),
        weights_(std::move(weights)),
        factor_(std::move(factor)),
        projected_(std::move(projected)) {
    Matrix rows = projected_;
    dense::back_solve_rows(rows, factor_);
    mean_ = rows.transpose();
    residuals_ = weights_.asDiagonal() * (data().values - dense::product(data().rows, mean_));
  }

  Form form() const override { return Form::precision; }
  Matrix mean() const override { return mean_; }

  Matrix covariance() const override {
    const Matrix root = covariance_root();
    return dense::product(root, root.transpose());
  }

  Vector variance_of(const Matrix& rows) const override {
    Matrix solved = rows;
    dense::forward_solve_rows(solved, factor_);
    return dense::row_squares(solved);
  }

  Matrix draw_errors(Index count, Random& random) const override {
    Matrix rows = random.normals(count, factor_.rows());
    dense::back_solve_rows(rows, factor_);
    return rows.transpose();
  }

  Dual dual() const override {
    const Vector squared = weights_.cwiseAbs2();
    Vector spare = 1 - squared.cwiseProduct(variance_of(data().rows)).array();
    Matrix residuals = residuals_;
    mend_full_leverage(spare, residuals);
    return {weights_.asDiagonal() * residuals, squared.cwiseProduct(spare)};
  }

  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const override {
    Matrix solved = weights_.asDiagonal() * data().rows;
    dense::forward_solve_rows(solved, factor_);
    std::vector<Matrix> blocks;
    for (const std::vector<Index>& set : sets) {
      const Matrix rows = solved(set, Eigen::indexing::all);
      const Vector weights = weights_(set);
      const Matrix spare =
          Matrix::Identity(rows.rows(), rows.rows()) - dense::product(rows, rows.transpose());
      blocks.emplace_back(weights.asDiagonal() * spare * weights.asDiagonal());
    }
    return blocks;
  }

  Vector explained() const override { return 1 - dense::row_squares(covariance_root()).array(); }

  double log_determinant() const override {
    return dense::log_determinant(factor_) - 2 * weights_.array().log().sum();
  }

  Matrix misfit() const override {
    return dense::product(mean_.transpose(), mean_) +
           dense::product(residuals_.transpose(), residuals_);
  }

  // Givens rotations fold each new row into the factor.
  std::shared_ptr<const Factorisation> extended(const Observations& all) const override {
    const Vector weights = row_weights(all);
    const Index size = factor_.rows();
    Matrix joined = dense::stacked(factor_, projected_);
    for (Index k = data().rows.rows(); k < all.rows.rows(); ++k) {
      Vector row(joined.rows());
      row << weights[k] * all.rows.row(k).transpose(), weights[k] * all.values.row(k).transpose();
      for (Index j = 0; j < size; ++j) {
        const double radius = std::hypot(joined(j, j), row[j]);
        const double cosine = joined(j, j) / radius;
        const double sine = row[j] / radius;
        for (Index i = j; i < joined.rows(); ++i) {
          const double old = joined(i, j);
          joined(i, j) = cosine * old + sine * row[i];
          row[i] = cosine * row[i] - sine * old;
        }
      }
    }
    return std::make_shared<PrecisionForm>(all, weights, joined.topRows(size),
                                           joined.bottomRows(projected_.rows()));
  }

 private:
  Matrix covariance_root() const {
    Matrix root;
    dense::inverse_root(factor_, root);
    return root;
  }

  // Where a row alone fixes a direction, 1 - leverage cancels to nothing. The part of that row's
  // unit vector outside the range of the design gives the same number as a sum of squares.
  void mend_full_leverage(Vector& spare, Matrix& residuals) const {
    if (spare.minCoeff() > 1e-6) return;
    const Index count = spare.size();
    const Index size = factor_.rows();
    const auto qr = orthogonalise(weights_.asDiagonal() * data().rows);
    const auto outside = [&](const Matrix& columns) -> Matrix {
      return (qr.householderQ().adjoint() * padded(columns, size)).bottomRows(count);
    };
    const Matrix values = outside(weights_.asDiagonal() * data().values);
    for (Index k = 0; k < count; ++k) {
      if (spare[k] > 1e-6) continue;
      const Matrix unit = outside(Vector::Unit(count, k));
      spare[k] = unit.squaredNorm();
      residuals.row(k) = dense::product(unit.transpose(), values);
    }
  }

  Vector weights_;
  Matrix factor_;
  Matrix projected_;  // (columns, N)
  Matrix mean_;
  Matrix residuals_;  // Weighted.
};

}  // namespace

std::shared_ptr<const Factorisation> precision_form(Observations data, const Execution& execution) {
  const Vector weights = row_weights(data);
  const Index size = data.rows.cols();
  Matrix factor = precision_of(data.rows, weights, execution);
  Matrix projected;
  if (dense::cholesky(factor) && dense::least_pivot(factor) > trusted_pivot) {
    // The second pass recovers the digits that the normal equations lose.
    Matrix mean = Matrix::Zero(data.values.cols(), size);
    projected = mean;
    for (int pass = 0; pass < 2; ++pass) {
      Matrix residuals = data.values;
      if (pass > 0) residuals -= dense::product(data.rows, mean.transpose());
      residuals = weights.asDiagonal() * (weights.asDiagonal() * residuals);
      Matrix step = dense::product(residuals.transpose(), data.rows) - mean;
      dense::forward_solve_rows(step, factor);
      mean = projected += step;
      dense::back_solve_rows(mean, factor);
    }
  } else {
    const auto qr = orthogonalise(weights.asDiagonal() * data.rows);
    const Vector signs = qr.matrixQR().diagonal().cwiseSign();
    factor = qr.matrixQR().topRows(size).triangularView<Eigen::Upper>().transpose();
    factor *= signs.asDiagonal();
    const Matrix rotated =
        qr.householderQ().adjoint() * padded(weights.asDiagonal() * data.values, size);
    projected = rotated.topRows(size).transpose() * signs.asDiagonal();
  }
  return std::make_shared<PrecisionForm>(std::move(data), weights, std::move(factor),
                                         std::move(projected));
}

}  // namespace bayeschaos
