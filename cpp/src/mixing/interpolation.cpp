#include "mixing/interpolation.hpp"

#include <Eigen/Cholesky>

#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// (neighbours, terms) The offsets, and then their products.
Matrix quadratic_terms(const Matrix& offsets) {
  const Index size = offsets.cols();
  Matrix terms(offsets.rows(), size * (size + 3) / 2);
  terms.leftCols(size) = offsets;
  for (Index i = 0, next = size; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) terms.col(next++) = offsets.col(i).cwiseProduct(offsets.col(j));
  }
  return terms;
}

// (neighbours) They give the value at the origin of a weighted fit of a constant and these terms.
Vector fit_weights(const Matrix& terms, const Eigen::ArrayXd& squared_distances) {
  Vector weights =
      (squared_distances / (squared_distances.maxCoeff() + 1e-300) + 1e-14).inverse().square();
  weights /= weights.sum();
  const Vector centre = terms.transpose() * weights;
  const Matrix centred = terms.rowwise() - centre.transpose();
  Matrix gram = dense::product(centred.transpose(), Matrix(weights.asDiagonal() * centred));
  gram.diagonal() = gram.diagonal().array() * (1 + 1e-10) + 1e-20 * gram.trace() + 1e-300;
  return weights - weights.cwiseProduct(centred * Vector(gram.ldlt().solve(centre)));
}

}  // namespace

Interpolation::Interpolation(const Matrix& from, const Matrix& to) : to_(to) {
  if (from.cols() == 1) {
    order_ = falling_order(-from);
    const auto same = [&](Index a, Index b) { return from(a, 0) == from(b, 0); };
    order_.erase(std::unique(order_.begin(), order_.end(), same), order_.end());
    nodes_ = from(order_, 0);
    return;
  }
  const Eigen::RowVectorXd scales =
      (from.colwise().maxCoeff() - from.colwise().minCoeff()).cwiseMax(1e-150).cwiseInverse();
  for (const auto& position : to.rowwise()) {
    const Matrix offsets = (from.rowwise() - position) * scales.asDiagonal();
    const Vector squares = dense::row_squares(offsets);
    std::vector<Index> near = natural_order(from.rows());
    const auto nearer = [&](Index a, Index b) {
      return std::pair(squares[a], a) < std::pair(squares[b], b);
    };
    // On a stretched mesh the nearest may all lie on one or two lines, which gives no quadratic.
    for (Index count = 8 * from.cols();; count *= 2) {
      const auto end = near.begin() + std::min(count, from.rows());
      std::partial_sort(near.begin(), end, near.end(), nearer);
      const std::vector<Index> own(near.begin(), end);
      const Matrix terms = quadratic_terms(offsets(own, Eigen::indexing::all));
      const Vector weights = fit_weights(terms, squares(own));
      const bool exact =
          Vector(terms.transpose() * weights).norm() < 1e-3 * squares[own[0]] + 1e-14;
      if (!exact && end != near.end() && count < 2000) continue;
      neighbours_.push_back(own);
      plane_weights_.push_back(fit_weights(terms.leftCols(from.cols()), squares(own)));
      weights_.push_back(exact ? weights : plane_weights_.back());
      break;
    }
  }
}

Matrix Interpolation::operator()(const Matrix& values) const {
  Matrix out(to_.rows(), values.cols());
  if (order_.empty()) {
    for (Index k = 0; k < out.rows(); ++k)
      out.row(k) =
          weights_[k].transpose().lazyProduct(values(neighbours_[k], Eigen::indexing::all));
    return out;
  }
  const Spline spline(nodes_);
  for (Index k = 0; k < out.cols(); ++k) out.col(k) = spline(Vector(values(order_, k)).data(), to_);
  return out;
}

Matrix Interpolation::errors(const Matrix& values) const {
  Matrix other = Matrix::Zero(to_.rows(), values.cols());
  const Index count = std::min<Index>(nodes_.size(), 6);
  for (Index k = 0, piece = 0; k < other.rows(); ++k) {
    if (order_.empty()) {
      other.row(k) =
          plane_weights_[k].transpose().lazyProduct(values(neighbours_[k], Eigen::indexing::all));
      continue;
    }
    piece = piece_of(nodes_, to_(k, 0), piece);
    const Index first = std::clamp<Index>(piece - 2, 0, nodes_.size() - count);
    for (Index i = first; i < first + count; ++i) {
      double lagrange = 1;
      for (Index j = first; j < first + count; ++j)
        lagrange *= j == i ? 1 : (to_(k, 0) - nodes_[j]) / (nodes_[i] - nodes_[j]);
      other.row(k) += lagrange * values.row(order_[i]);
    }
  }
  return other - (*this)(values);
}

// An aligned curve is read at the new positions themselves, so a front stays as sharp between them.
Field Interpolation::operator()(const Field& field) const {
  Field moved = field;
  moved.error_shapes = {};
  moved.outputs = natural_order(to_.rows());
  if (!field.alignment) moved.shapes = (*this)(field.shapes);
  moved.positions = field.positions.size() > 0 && nodes_.size() > 1
                        ? broken_line(nodes_, field.positions(order_), to_)
                        : Vector();
  moved.rest = (*this)(field.rest).cwiseMax(0);
  if (!field.alignment) {
    Eigen::ArrayXd squares = dense::row_squares(errors(field.shapes));
    if (field.logarithm) squares *= (2 * moved.shapes.col(0)).array().exp();
    moved.rest = (moved.rest.array().square() + squares).sqrt();
  }
  moved.lowest.setConstant(to_.rows(), field.lowest.minCoeff());
  moved.highest.setConstant(to_.rows(), field.highest.maxCoeff());
  return moved;
}

}  // namespace bayeschaos
