#include "basis/bumps.hpp"

#include <algorithm>

namespace bayeschaos {

Matrix bump_values(const Bumps& bumps, const Matrix& t) {
  const Matrix points = t * bumps.lengths.cwiseInverse().asDiagonal();
  const Matrix centres = bumps.centres * bumps.lengths.cwiseInverse().asDiagonal();
  Matrix out(t.rows(), bumps.size());
  simd::kernels().bumps({points.data(), points.rows(), centres.data(), centres.rows(), t.cols(),
                         bumps.weights.data()},
                        out.cols(), dense::target(out), nullptr);
  return out;
}

Matrix interpolation_root(const Bumps& bumps) {
  const Vector jitter = Vector::Constant(bumps.size(), dense::rounding_floor(bumps.size()));
  Matrix root;
  dense::inverse_root(dense::jittered_cholesky(bump_values(bumps, bumps.centres), jitter), root);
  return root;
}

Matrix approximate(const Bumps& bumps, const Matrix& values, double negligible) {
  const Matrix covariance = bump_values(bumps, bumps.centres);
  const double floor = dense::rounding_floor(bumps.size());
  Matrix best;
  double missed = HUGE_VAL;
  for (int step = 4; step >= 0 && !(missed <= negligible); --step) {
    const double jitter = floor * std::pow(100, step);
    const Matrix factor =
        dense::jittered_cholesky(covariance, Vector::Constant(bumps.size(), jitter));
    Matrix rows = values.transpose();
    dense::forward_solve_rows(rows, factor);
    dense::back_solve_rows(rows, factor);
    // What they miss is the jitter times themselves. Once that stops falling, they only grow.
    const double next = jitter * jitter * rows.squaredNorm() / static_cast<double>(bumps.size());
    if (step < 4 && next > missed / 10) break;
    // The rounding of so large a sum would reach the tenth digit, which a small gain is not worth.
    if (rows.norm() > 1e5 && missed <= 100 * negligible) break;
    best = rows.transpose();
    missed = next;
  }
  return best;
}

BumpPlan::BumpPlan(const Bumps& bumps, const Factors& factors)
    : coordinates_(bumps.coordinates),
      weights_(bumps.weights),
      scales_(bumps.lengths.size()),
      centres_(bumps.centres) {
  for (Index k = 0; k < scales_.size(); ++k) {
    const Recurrence first = factors.coordinates().law(coordinates_[k]).recurrence(1);
    columns_.push_back(factors.layout().first(coordinates_[k]));
    scales_[k] = first.b[0] / bumps.lengths[k];
    centres_.col(k) = (centres_.col(k).array() - first.a[0]) / bumps.lengths[k];
  }
}

void BumpPlan::fill(const Matrix& table, const dense::MatrixRef& out) const {
  Matrix points(out.rows(), scales_.size());
  for (Index k = 0; k < points.cols(); ++k)
    points.col(k) = scales_[k] * table.col(columns_[k]).head(out.rows());
  simd::kernels().bumps(
      {points.data(), points.rows(), centres_.data(), size(), points.cols(), weights_.data()},
      size(), dense::target(out), nullptr);
}

double BumpPlan::at(const double* coefficients, const double* values, const double* slopes,
                    double* gradient) const {
  const Index count = scales_.size();
  auto* point = static_cast<double*>(__builtin_alloca(count * sizeof(double)));
  for (Index k = 0; k < count; ++k) point[k] = scales_[k] * values[columns_[k]];
  std::array<double, simd::block_points> heights{};
  std::array<double, simd::block_points> falls{};
  double sum = 0;
  for (Index first = 0; first < size(); first += simd::block_points) {
    const Index rows = std::min(simd::block_points, size() - first);
    simd::kernels().bumps({centres_.data() + first, size(), point, 1, count, weights_.data()}, 1,
                          {heights.data(), rows, 1, rows}, falls.data());
    const auto weights = Eigen::ArrayXd::Map(coefficients + first, rows);
    sum += (weights * Eigen::ArrayXd::Map(heights.data(), rows)).sum();
    for (Index k = 0; k < count && gradient != nullptr; ++k) {
      const auto gaps = centres_.col(k).segment(first, rows).array() - point[k];
      gradient[coordinates_[k]] += scales_[k] * slopes[columns_[k]] *
                                   (weights * Eigen::ArrayXd::Map(falls.data(), rows) * gaps).sum();
    }
  }
  return sum;
}

}  // namespace bayeschaos
