#include "support/dense.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <memory>

#include "support/parallel.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace bayeschaos::dense {
namespace {

// Triangular work goes by strips of rows, each skipping the zeros to its left.
Index strip_rows(Index size) { return size < 400 ? 24 : 96; }

simd::Strided from_row(simd::Strided m, Index row) {
  return {m.data + row * m.row_stride, m.row_stride, m.column_stride};
}

simd::Strided transposed(simd::Strided m) { return {m.data, m.column_stride, m.row_stride}; }

}  // namespace

Matrix fresh(Index rows, Index columns) {
  Matrix matrix(rows, columns);
#ifdef MADV_HUGEPAGE
  void* start = matrix.data();
  std::size_t bytes = matrix.size() * sizeof(double);
  if (bytes > (std::size_t{4} << 20U) && std::align(4096, 1, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return matrix;
}

double length(const Vector& v) {
  const double largest = v.size() > 0 ? v.cwiseAbs().maxCoeff() : 0;
  return largest > 0 ? largest * (v / largest).norm() : largest;
}

Vector row_squares(const Matrix& m) {
  Vector sums = Vector::Zero(m.rows());
  for (const auto& column : m.colwise())
    simd::kernels().add_entrywise(sums.data(), column.data(), column.data(), m.rows());
  return sums;
}

double lower_dot(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (Index j = 0; j < a.cols(); ++j) sum += simd::kernels().dot(&a(j, j), &b(j, j), a.rows() - j);
  return sum;
}

Matrix product(View a, View b) {
  Matrix c = fresh(a.rows, b.columns);
  const simd::Strided& left = a.strided;
  const simd::Strided& right = b.strided;
  // For one row or column, a tile of sums would be nearly empty.
  if (b.columns == 1 && left.row_stride == 1 && right.row_stride == 1 && a.rows >= 32) {
    simd::kernels().weigh_columns(c.data(), left.data, a.rows, left.column_stride, right.data,
                                  a.columns);
    return c;
  }
  if (a.rows == 1 && right.row_stride == 1 && b.rows >= 32) {
    const Vector row =
        Vector::NullaryExpr(a.columns, [&](Index k) { return left.data[k * left.column_stride]; });
    for (Index j = 0; j < b.columns; ++j)
      c(0, j) = simd::kernels().dot(row.data(), right.data + j * right.column_stride, b.rows);
    return c;
  }
  c.setZero();
  simd::kernels().add_product(target(c), 1, a.strided, b.strided, a.columns, false);
  return c;
}

void add_gram(MatrixRef c, double scale, View a, const Execution& execution) {
  parallel_ranges(a.rows, 192, execution, [&](Index first, Index count) {
    const simd::Strided rest = from_row(a.strided, first);
    simd::kernels().add_product(target(c.block(first, first, a.rows - first, count)), scale, rest,
                                transposed(rest), a.columns, true);
  });
}

void clear_upper(Matrix& square) {
  for (Index j = 1; j < square.cols(); ++j) square.col(j).head(j).setZero();
}

void mirror_lower(Matrix& square) {
  for (Index first = 0; first < square.rows(); first += 16) {
    const Index end = std::min<Index>(first + 16, square.rows());
    for (Index j = first + 1; j < square.cols(); ++j) {
      for (Index i = first; i < std::min(end, j); ++i) square(i, j) = square(j, i);
    }
  }
}

bool cholesky(Matrix& a) {
  if (!simd::kernels().cholesky(target(a))) return false;
  clear_upper(a);
  return a.diagonal().allFinite();
}

double rounding_floor(Index rows) { return 2e-15 * static_cast<double>(std::max<Index>(rows, 25)); }

Matrix jittered_cholesky(const Matrix& covariance, Vector jitter) {
  for (int attempt = 0; attempt < 8; ++attempt, jitter *= 10) {
    Matrix factor = covariance;
    factor.diagonal() += jitter;
    if (cholesky(factor)) return factor;
  }
  throw NumericalError("the runs' covariance cannot be factored; a prior or an input is extreme");
}

Matrix cholesky_of(Matrix a) {
  if (!cholesky(a)) throw NumericalError("a matrix is not positive definite");
  return a;
}

// The kernel spreads rows over a vector's lanes, so a single row goes column by column.
void forward_solve_rows(MatrixRef rows, const Matrix& l) {
  if (rows.rows() == 1 && rows.outerStride() == 1) {
    double* x = rows.data();
    for (Index j = 0, size = l.rows(); j < size; ++j) {
      x[j] /= l(j, j);
      simd::kernels().add_scaled(x + j + 1, -x[j], &l(j, j) + 1, size - j - 1);
    }
    return;
  }
  simd::kernels().solve_right(target(rows), View(l).strided);
}

// Read backwards, an upper triangle is a lower one.
void back_solve_rows(MatrixRef rows, const Matrix& l) {
  if (rows.size() == 0) return;
  if (rows.rows() == 1 && rows.outerStride() == 1) {
    double* x = rows.data();
    for (Index size = l.rows(), j = size - 1; j >= 0; --j)
      x[j] = (x[j] - simd::kernels().dot(x + j + 1, &l(j, j) + 1, size - j - 1)) / l(j, j);
    return;
  }
  const Index last = l.rows() - 1;
  simd::kernels().solve_right({&rows(0, last), rows.rows(), rows.cols(), -rows.outerStride()},
                              {&l(last, last), -l.outerStride(), -1});
}

void inverse_root(const Matrix& l, Matrix& u) {
  const Index size = l.rows();
  u.setZero(size, size);
  u.diagonal().setOnes();
  for (Index first = 0; first < size; first += strip_rows(size)) {
    const Index rest = size - first;
    simd::kernels().solve_right(
        target(u.block(first, first, std::min(strip_rows(size), rest), rest)),
        View(l.bottomRightCorner(rest, rest)).strided);
  }
}

void upper_gram(const Matrix& u, Matrix& out) {
  const Index size = u.rows();
  out.setZero(size, size);
  for (Index first = 0; first < size; first += strip_rows(size)) {
    const Index count = std::min(strip_rows(size), size - first);
    const simd::Strided right = View(u.rightCols(size - first)).strided;
    simd::kernels().add_product(target(out.block(first, 0, count, first + count)), 1,
                                from_row(right, first), transposed(right), size - first, false);
  }
}

double log_determinant(const Matrix& l) { return 2 * l.diagonal().array().log().sum(); }

double least_pivot(const Matrix& l) {
  return (l.diagonal().array().square() / row_squares(l).array()).minCoeff();
}

Eigenpairs eigenpairs(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  if (solver.info() != Eigen::Success)
    throw NumericalError("an eigenvalue problem did not converge");
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Vector tridiagonal_eigenvalues(const Vector& diagonal, const Vector& off_diagonal) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(diagonal, off_diagonal, Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success)
    throw NumericalError("an eigenvalue problem did not converge");
  return solver.eigenvalues();
}

std::optional<Matrix> semidefinite_root(const Matrix& symmetric) {
  Matrix root = symmetric;
  if (cholesky(root)) return root;
  // With a unit diagonal, small variances are judged on their own scale.
  const Vector scale = symmetric.diagonal().cwiseAbs().cwiseSqrt();
  const Vector inverse = (scale.array() > 0).select(scale.cwiseInverse(), 1);
  const Eigenpairs pairs = eigenpairs(inverse.asDiagonal() * symmetric * inverse.asDiagonal());
  if (pairs.values.minCoeff() < -1e-8 * pairs.values[0]) return std::nullopt;
  return scale.asDiagonal() * pairs.vectors * pairs.values.cwiseMax(0).cwiseSqrt().asDiagonal();
}

}  // namespace bayeschaos::dense
