#include "support/inequalities.hpp"

#include "support/dense.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// An inequality that is sure to hold would have an infinite variance. This share of its row's
// precision changes nothing, and keeps the digits of all that is computed from it.
constexpr double least_share = 1e-7;

// The observation that replaces row > 0, for a row that is N(mean, variance) without it.
struct Replacement {
  Replacement(double mean, double variance, double softness) {
    const double std = std::sqrt(variance + softness);
    score = mean / std;
    const double excess = normal_excess(-score);
    const double shrinking = std::clamp(excess * (excess - score), least_share, 1 - 1e-9);
    value = mean + std / excess;
    noise = std * std / shrinking - variance;
  }

  double score;
  double value;
  double noise;
};

}  // namespace

Inequalities::Inequalities(const Matrix& design, const Vector& means, double softness)
    : values(Vector::Zero(means.size())),
      variances(Vector::Constant(means.size(), HUGE_VAL)),
      scores(means.size()),
      mean(Vector::Zero(design.cols())),
      covariance(Matrix::Identity(design.cols(), design.cols())) {
  const Matrix rows = design.transpose();
  double change = HUGE_VAL;
  for (int sweep = 0; sweep < 20 && change > 1e-3; ++sweep) {
    change = log_ratio = 0;
    for (Index k = 0; k < means.size(); ++k) {
      const Vector along = dense::product(covariance, rows.col(k));
      const double variance = std::max(rows.col(k).dot(along), 1e-15 * rows.col(k).squaredNorm());
      const double centre = means[k] + rows.col(k).dot(mean);
      const double old = 1 / variances[k];
      const double without = variance / std::max(1 - old * variance, 1e-10);
      const double centre_without = centre + without * old * (centre - values[k]);
      const Replacement next(centre_without, without, softness);
      const double added = 1 / next.noise - old;
      const double pull = (next.value - centre) / next.noise - old * (values[k] - centre);
      const double gain = 1 / std::max(1 + added * variance, 1e-10);
      const double step = std::abs(added) * variance + std::abs(pull) * std::sqrt(variance);
      if (step > 1e-6) {
        mean += gain * pull * along;
        for (Index j = 0; j < along.size(); ++j)
          dense::add_scaled(covariance.col(j), -gain * added * along[j], along);
      }
      change = std::max(change, step);
      values[k] = next.value;
      variances[k] = next.noise;
      scores[k] = next.score;
      const double total = without + next.noise;
      log_ratio +=
          log_normal_cdf(next.score) +
          (std::log(2 * pi * total) + std::pow(next.value - centre_without, 2) / total) / 2;
    }
  }
  // The density of the observations, from the mean of w and the determinant of its precision.
  Matrix precision = Matrix::Identity(design.cols(), design.cols());
  dense::add_gram(precision, 1, Matrix(rows * variances.array().rsqrt().matrix().asDiagonal()));
  const Eigen::ArrayXd misses = values - means - design * mean;
  log_probability =
      dense::cholesky(precision)
          ? log_ratio -
                (dense::log_determinant(precision) + mean.squaredNorm() +
                 (misses.square() / variances.array() + (2 * pi * variances).array().log()).sum()) /
                    2
          : -HUGE_VAL;
}

}  // namespace bayeschaos
