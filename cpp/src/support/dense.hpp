// Dense linear algebra on the run-time vector kernels. Eigen's own is fixed at compile time, and
// three times slower in a portable build.
#pragma once

#include <optional>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/types.hpp"
#include "simd/kernels.hpp"

namespace bayeschaos::dense {

using MatrixRef = Eigen::Ref<Matrix>;

/// The most numbers that one result may hold.
inline constexpr Index max_values = 200'000'000;

/// Any matrix, block or transpose in memory, not copied.
struct View {
  simd::Strided strided;
  Index rows;
  Index columns;

  template <class Expression>
  View(const Expression& m)  // NOLINT(google-explicit-constructor)
      : strided{m.data(), m.rowStride(), m.colStride()}, rows(m.rows()), columns(m.cols()) {}
};

inline simd::Target target(MatrixRef m) { return {m.data(), m.rows(), m.cols(), m.outerStride()}; }

template <class Plain>
Plain stacked(const Plain& top, const Plain& bottom) {
  Plain both(top.rows() + bottom.rows(), top.cols());
  both.topRows(top.rows()) = top;
  both.bottomRows(bottom.rows()) = bottom;
  return both;
}

/// Not filled in. A large one asks for large pages, or faults would cost more than filling it.
Matrix fresh(Index rows, Index columns);

/// The Euclidean norm, safe from overflow and underflow. Eigen 3.4's stableNorm misaligns its
/// blocks when arrays are aligned beyond the vector width.
double length(const Vector& v);
/// The sum of squares of each row.
Vector row_squares(const Matrix& m);
/// to += scale from
inline void add_scaled(Eigen::Ref<Vector> to, double scale, const Eigen::Ref<const Vector>& from) {
  simd::kernels().add_scaled(to.data(), scale, from.data(), to.size());
}
/// The sum of the products of the entries in two lower triangles.
double lower_dot(const Matrix& a, const Matrix& b);
Matrix product(View a, View b);
/// Adds scale a a' to the lower triangle of c. The upper triangle is left undefined.
void add_gram(MatrixRef c, double scale, View a, const Execution& execution = {1});
void clear_upper(Matrix& square);
/// Copies the lower triangle onto the upper.
void mirror_lower(Matrix& square);
/// Overwrites a symmetric matrix, given by its lower triangle, with its Cholesky factor. False if
/// it is not positive definite.
[[nodiscard]] bool cholesky(Matrix& a);
/// Throws NumericalError instead.
Matrix cholesky_of(Matrix a);
/// The share of its own size that is added to a covariance's diagonal, to stay clear of the
/// rounding errors in a matrix of this many rows.
double rounding_floor(Index rows);
/// The factor of a semi-definite matrix given by its lower triangle, after adding `jitter` to the
/// diagonal, or the least power of ten times it that succeeds. Throws NumericalError if none does.
Matrix jittered_cholesky(const Matrix& covariance, Vector jitter);

/// Replaces each row r of `rows` with the solution x of l x = r.
void forward_solve_rows(MatrixRef rows, const Matrix& l);
/// The same for l' x = r.
void back_solve_rows(MatrixRef rows, const Matrix& l);
/// The upper triangular u with u u' = inverse(l l').
void inverse_root(const Matrix& l, Matrix& u);
/// The lower triangle of u u', for an upper triangular u. The upper triangle is left undefined.
void upper_gram(const Matrix& u, Matrix& out);
/// Of l l'.
double log_determinant(const Matrix& l);
/// The least ratio of a squared pivot of l to the diagonal that it came from: the share of digits
/// that survived the factorisation.
double least_pivot(const Matrix& l);

struct Eigenpairs {
  Vector values;  ///< Falling.
  Matrix vectors;
};

/// Of a symmetric matrix, given by its lower triangle.
Eigenpairs eigenpairs(const Matrix& symmetric);
/// Rising.
Vector tridiagonal_eigenvalues(const Vector& diagonal, const Vector& off_diagonal);
/// A square r with r r' = `symmetric`; empty if an eigenvalue is negative beyond rounding.
std::optional<Matrix> semidefinite_root(const Matrix& symmetric);

}  // namespace bayeschaos::dense
