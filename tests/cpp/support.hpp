// What the tests share: seeded data, and slow, obvious references.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "bayeschaos/inputs.hpp"
#include "support/random.hpp"

namespace bayeschaos::testing {

inline Matrix normals(Index rows, Index columns, Seed seed = 0) {
  return Random(seed, Stream::design).normals(rows, columns);
}

inline Inputs mixed_inputs() {
  return Inputs({{"a", Law::uniform(-1, 3)},
                 {"b", Law::normal(2, 0.5)},
                 {"c", Law::log_uniform(0.1, 10)},
                 {"d", Law::log_normal(0.3, 0.4)}});
}

/// Entry by entry, relative to the largest expected entry.
inline ::testing::AssertionResult close(const Matrix& actual, const Matrix& expected,
                                        double tolerance = 1e-11) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return ::testing::AssertionFailure() << "the shapes differ";
  }
  const double error = (actual - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() /
                       expected.cwiseAbs().maxCoeff();
  if (error <= tolerance) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the relative error is " << error;
}

inline Vector finite_differences(const std::function<double(const Vector&)>& f, const Vector& at,
                                 double step = 1e-5) {
  Vector slopes(at.size());
  for (Index k = 0; k < at.size(); ++k) {
    const Vector shift = step * Vector::Unit(at.size(), k);
    slopes[k] = (f(at + shift) - f(at - shift)) / (2 * step);
  }
  return slopes;
}

/// A triple loop: it shares nothing with the kernels, and compiles quickly.
inline Matrix times(const Matrix& a, const Matrix& b) { return a.lazyProduct(b); }

inline Matrix gram(const Matrix& a) { return times(a, a.transpose()); }

/// Gauss-Jordan elimination, for a positive definite matrix.
inline Matrix inverse(Matrix a, double* log_determinant = nullptr) {
  Matrix result = Matrix::Identity(a.rows(), a.rows());
  double sum = 0;
  for (Index j = 0; j < a.rows(); ++j) {
    const double pivot = a(j, j);
    sum += std::log(pivot);
    a.row(j) /= pivot;
    result.row(j) /= pivot;
    for (Index i = 0; i < a.rows(); ++i) {
      const double factor = i == j ? 0 : a(i, j);
      a.row(i) -= factor * a.row(j);
      result.row(i) -= factor * result.row(j);
    }
  }
  if (log_determinant != nullptr) *log_determinant = sum;
  return result;
}

}  // namespace bayeschaos::testing
