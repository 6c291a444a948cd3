#include <limits>
#include <utility>

#include "solve/factorisation.hpp"
#include "solve/kernel_factor.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

Matrix covariance_of(dense::View rows, const Vector& noise, const Execution& execution) {
  Matrix covariance = noise.asDiagonal();
  dense::add_gram(covariance, 1, rows, execution);
  return covariance;
}

class KernelForm final : public Factorisation {
 public:
  KernelForm(Observations data, KernelFactor kernel)
      : Factorisation(std::move(data)), kernel_(std::move(kernel)) {}

  Form form() const override { return Form::kernel; }

  Matrix mean() const override {
    return dense::product(data().rows.transpose(), kernel_.weights());
  }

  Matrix covariance() const override {
    Matrix gain = data().rows.transpose();
    dense::forward_solve_rows(gain, kernel_.factor());
    return Matrix::Identity(gain.rows(), gain.rows()) - dense::product(gain, gain.transpose());
  }

  Vector variance_of(const Matrix& rows) const override {
    const Vector explained = kernel_.explained(dense::product(rows, data().rows.transpose()));
    return (dense::row_squares(rows) - explained).cwiseMax(0);
  }

  // Matheron's rule: a prior draw, less what conditioning makes of its own observations.
  Matrix draw_errors(Index count, Random& random) const override {
    const Matrix prior = random.normals(count, data().rows.cols());
    const Matrix seen =
        dense::product(prior, data().rows.transpose()) +
        random.normals(count, kernel_.size()) * data().noise_variance.cwiseSqrt().asDiagonal();
    return (prior - dense::product(kernel_.solve_rows(seen), data().rows)).transpose();
  }

  Dual dual() const override { return kernel_.dual(); }

  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const override {
    return kernel_.precision_blocks(sets);
  }

  Vector explained() const override { return kernel_.explained(data().rows.transpose()); }
  double log_determinant() const override { return dense::log_determinant(kernel_.factor()); }
  Matrix misfit() const override { return kernel_.misfit(); }

  std::shared_ptr<const Factorisation> extended(const Observations& all) const override {
    const Index more = all.rows.rows() - kernel_.size();
    const auto rows = all.rows.bottomRows(more);
    std::optional<KernelFactor> kernel = kernel_.extended(
        dense::product(rows, data().rows.transpose()),
        covariance_of(rows, all.noise_variance.tail(more), {1}), all.values.bottomRows(more));
    if (!kernel || dense::least_pivot(kernel->factor()) < trusted_pivot) return nullptr;
    return std::make_shared<KernelForm>(all, std::move(*kernel));
  }

 private:
  KernelFactor kernel_;
};

}  // namespace

std::shared_ptr<const Factorisation> kernel_form(const Observations& data, bool fussy,
                                                 const Execution& execution) {
  const Matrix covariance = covariance_of(data.rows, data.noise_variance, execution);
  const Eigen::ArrayXd noise = data.noise_variance;
  // Beside a vague prior, small noise would be lost in the rounding of the diagonal.
  if (fussy && (noise > 0 && noise < trusted_pivot * covariance.diagonal().array()).any())
    return nullptr;
  Matrix factor = covariance;
  const double least = fussy ? trusted_pivot : dense::rounding_floor(factor.rows()) / 10;
  if (!dense::cholesky(factor) || dense::least_pivot(factor) < least) {
    if (fussy) return nullptr;
    const Vector jitter = dense::rounding_floor(factor.rows()) * covariance.diagonal();
    factor =
        dense::jittered_cholesky(covariance, jitter.cwiseMax(std::numeric_limits<double>::min()));
  }
  return std::make_shared<KernelForm>(data, KernelFactor(std::move(factor), data.values));
}

}  // namespace bayeschaos
