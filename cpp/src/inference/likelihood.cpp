#include "inference/likelihood.hpp"

#include <optional>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/product_kernel.hpp"

namespace bayeschaos {
namespace {

class ProductLikelihood final : public KernelLikelihood {
 public:
  ProductLikelihood(Matrix table, Matrix y, const Execution& execution)
      : table_(std::move(table)), y_(std::move(y)), execution_(execution) {}

  bool factor(const Spectrum& spectrum, const Vector& diagonal) override {
    covariance(spectrum, table_, factor_, execution_);
    if (addend_.size() > 0) factor_ += addend_;
    factor_.diagonal() = (1 + rounding_floor(y_.rows())) * factor_.diagonal() + diagonal;
    if (!dense::cholesky(factor_)) return false;
    solved_ = y_.transpose();
    dense::forward_solve_rows(solved_, factor_);
    misfit_ = dense::row_squares(solved_);
    return true;
  }

  double log_determinant() const override { return dense::log_determinant(factor_); }
  Vector misfit() const override { return misfit_; }
  void set_values(Matrix y) override { y_ = std::move(y); }
  const Matrix& solved() const override { return solved_; }
  const Matrix& root() const override { return factor_; }
  void set_addend(Matrix addend) override { addend_ = std::move(addend); }
  const Matrix& by_addend() const override { return by_addend_; }

  // The inverse serves only the gradient, whose errors cost the sampler time but not accuracy.
  SpectrumGradient gradient(const Spectrum& spectrum, const Vector& weights,
                            Vector& by_diagonal) override {
    dense::inverse_root(factor_, root_);
    dense::upper_gram(root_, adjoint_);
    dense::back_solve_rows(solved_, factor_);
    const Matrix weighted = solved_.transpose() * weights.cwiseSqrt().asDiagonal();
    dense::add_gram(adjoint_, -1, weighted);
    dense::clear_upper(adjoint_);
    // Each entry below the diagonal also stands for its mirror image, which cancels the half.
    by_diagonal = adjoint_.diagonal() / 2;
    adjoint_.diagonal() = (1 + rounding_floor(y_.rows())) * by_diagonal;
    if (addend_.size() > 0) by_addend_ = (adjoint_ + adjoint_.transpose()) / 2;
    return covariance_gradient(spectrum, table_, adjoint_, execution_);
  }

 private:
  Matrix table_;
  Matrix y_;
  Execution execution_;
  Matrix factor_;
  Matrix root_;
  Matrix adjoint_;
  Matrix addend_;
  Matrix by_addend_;
  Matrix solved_;
  Vector misfit_;
};

class BasisLikelihood final : public Likelihood {
 public:
  BasisLikelihood(const Basis& basis, const Points& x, Matrix y, const Execution& execution)
      : basis_(basis), data_{basis.design(x, execution), std::move(y), {}}, execution_(execution) {}

  bool factor(const Spectrum& spectrum, const Vector& diagonal) override {
    variances_ = spectrum.variances(basis_.terms());
    data_.noise_variance =
        diagonal + rounding_floor(diagonal.size()) * (data_.rows.cwiseAbs2() * variances_);
    if (!data_.noise_variance.allFinite()) return false;
    try {
      posterior_ =
          std::make_unique<GaussianPosterior>(condition_by_size(variances_, data_, execution_));
    } catch (const NumericalError&) {
      return false;
    }
    return true;
  }

  double log_determinant() const override { return posterior_->log_determinant(); }
  Vector misfit() const override { return posterior_->misfit().diagonal(); }

  SpectrumGradient gradient(const Spectrum& spectrum, const Vector& weights,
                            Vector& by_diagonal) override {
    const EvidenceGradient by = posterior_->evidence_gradient(weights);
    by_diagonal = -by.by_noise_variance;
    const Vector by_floor =
        rounding_floor(by_diagonal.size()) * (data_.rows.cwiseAbs2().transpose() * by_diagonal);
    return spectrum_gradient(spectrum.layout, basis_.terms(),
                             by_floor.cwiseProduct(variances_) - by.by_log_variance);
  }

 private:
  Basis basis_;
  Observations data_;
  Execution execution_;
  Vector variances_;
  std::unique_ptr<GaussianPosterior> posterior_;
};

}  // namespace

std::unique_ptr<KernelLikelihood> product_likelihood(Matrix table, Matrix y,
                                                     const Execution& execution) {
  return std::make_unique<ProductLikelihood>(std::move(table), std::move(y), execution);
}

std::unique_ptr<Likelihood> basis_likelihood(const Basis& basis, const Points& x, Matrix y,
                                             const Execution& execution) {
  return std::make_unique<BasisLikelihood>(basis, x, std::move(y), execution);
}

GaussianPosterior condition_by_size(const Vector& variances, Observations data,
                                    const Execution& execution) {
  const Form form = data.rows.rows() <= data.rows.cols() ? Form::kernel : Form::precision;
  return {GaussianPrior::independent(Vector::Zero(variances.size()), variances.cwiseSqrt()),
          std::move(data), form, execution};
}

}  // namespace bayeschaos
