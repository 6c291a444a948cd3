#include "mixing/interpolation.hpp"

#include <Eigen/Cholesky>
#include <array>

#include "support/dense.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// (neighbours) They give a weighted plane's value at the origin of these offsets.
Vector plane_weights(const Matrix& offsets, double power) {
  const Eigen::ArrayXd squares = dense::row_squares(offsets);
  const double reach = squares.maxCoeff() + 1e-300;
  Vector weights = (squares / reach + 1e-14).pow(-power);
  weights /= weights.sum();
  const Vector centre = offsets.transpose() * weights;
  const Matrix centred = offsets.rowwise() - centre.transpose();
  Matrix gram = dense::product(centred.transpose(), Matrix(weights.asDiagonal() * centred));
  gram.diagonal().array() += 1e-9 * gram.trace() + 1e-300;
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
    // On a stretched mesh the nearest may all lie on one line, which gives no plane.
    Vector weights;
    for (Index count = 6 * from.cols();; count *= 2) {
      const auto end = near.begin() + std::min(count, from.rows());
      std::partial_sort(near.begin(), end, near.end(), nearer);
      const Matrix own = offsets(std::vector<Index>(near.begin(), end), Eigen::indexing::all);
      weights = plane_weights(own, 2);
      if (end != near.end() &&
          !(Vector(own.transpose() * weights).norm() < 1e-4 * own.row(0).norm() + 1e-14))
        continue;
      neighbours_.emplace_back(near.begin(), end);
      coarse_weights_.push_back(plane_weights(own, 0.5));
      break;
    }
    weights_.push_back(weights);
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
  Matrix coarse(to_.rows(), values.cols());
  if (order_.empty()) {
    for (Index k = 0; k < coarse.rows(); ++k)
      coarse.row(k) =
          coarse_weights_[k].transpose().lazyProduct(values(neighbours_[k], Eigen::indexing::all));
    return coarse - (*this)(values);
  }
  // Twice the spacing has at least four times the error.
  std::array<Matrix, 2> halves;
  for (Index parity = 0; parity < 2; ++parity) {
    std::vector<Index> kept;
    for (Index k = 0; k < nodes_.size(); ++k) {
      if (k % 2 == parity || k == 0 || k + 1 == nodes_.size()) kept.push_back(k);
    }
    halves[parity] = Interpolation(nodes_(kept), to_)(
        Matrix(Matrix(values(order_, Eigen::indexing::all))(kept, Eigen::indexing::all)));
  }
  for (Index k = 0, i = 0; k < coarse.rows(); ++k) {
    i = piece_of(nodes_, to_(k, 0), i);
    const bool later = i + 1 < nodes_.size() && nodes_[i + 1] - to_(k, 0) < to_(k, 0) - nodes_[i];
    coarse.row(k) = halves[(i + (later ? 1 : 0)) % 2].row(k);
  }
  return (coarse - (*this)(values)) / 3;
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
