#include "fields/screen.hpp"

#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// (runs, runs) A constant, a plane and a squared exponential.
Matrix screen_covariance(const Matrix& t, double length) {
  const Matrix products = dense::product(t, t.transpose());
  const Matrix squares = products.diagonal().replicate(1, t.rows()) - products;
  return 10 + products.array() +
         (-(squares + squares.transpose()).array() / (2 * length * length)).exp();
}

}  // namespace

Screen::Screen(const Matrix& t, const Matrix& telling) {
  const Matrix centred = t.rowwise() - t.colwise().mean();
  Vector relevance =
      dense::row_squares(dense::product(centred.topRows(telling.rows()).transpose(), telling))
          .cwiseSqrt();
  relevance = relevance.array() + 0.15 * relevance.maxCoeff() + 1e-100;
  for (const Vector& scales : {Vector(Vector::Ones(t.cols())), relevance}) {
    for (const double length : {0.6, 1.2, 2.5, 5.0}) {
      for (const double noise : {1e-8, 1e-5, 1e-3, 0.1, 100.0}) {
        Matrix covariance = screen_covariance(centred * scales.normalized().asDiagonal(), length);
        covariance.diagonal().array() += noise;
        covariance.diagonal().tail(t.rows() - telling.rows()).array() += 1e12;
        Matrix root;
        Matrix precision;
        dense::inverse_root(dense::cholesky_of(covariance), root);
        dense::upper_gram(root, precision);
        dense::mirror_lower(precision);
        misses_.emplace_back(precision.diagonal().cwiseInverse().asDiagonal() * precision);
      }
    }
  }
}

Matrix Screen::left_out(const Matrix& latent) const {
  const Index known = latent.rows();
  Matrix centred = Matrix::Zero(misses_[0].rows(), latent.cols());
  if (latent.cols() == 0) return centred;
  centred.topRows(known) = latent.rowwise() - latent.colwise().mean();
  Matrix best = 1e50 * centred;
  for (const Matrix& misses : misses_) {
    const Matrix own = dense::product(misses, centred);
    for (Index k = 0; k < own.cols(); ++k) {
      if (own.col(k).head(known).squaredNorm() < best.col(k).head(known).squaredNorm())
        best.col(k) = own.col(k);
    }
  }
  return (centred - best).rowwise() + latent.colwise().mean();
}

}  // namespace bayeschaos
