// With more runs than terms, all of one variance d, the design enters only through its Gram matrix
// G. For prior standard deviations S the precision is I + S G S / d, whatever the number of runs.
#include <cmath>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/likelihood.hpp"

namespace bayeschaos {
namespace {

class GramLikelihood final : public Likelihood {
 public:
  GramLikelihood(const Basis& basis, const Points& x, Matrix y, const Execution& execution)
      : basis_(basis),
        design_(basis.design(x, execution)),
        y_(std::move(y)),
        gram_(Matrix::Zero(basis.size(), basis.size())),
        projections_(dense::product(y_.transpose(), design_)) {
    dense::add_gram(gram_, 1, design_.transpose(), execution);
    floors_ = rounding_floor(y_.rows()) / runs() * gram_.diagonal();
  }

  bool factor(const Spectrum& spectrum, const Vector& diagonal) override {
    variances_ = spectrum.variances(basis_.terms());
    variance_ = diagonal[0] + floors_.dot(variances_);
    const Vector std = variances_.cwiseSqrt();
    factor_ = (std / variance_).asDiagonal() * gram_ * std.asDiagonal();
    factor_.diagonal().array() += 1;
    if (!dense::cholesky(factor_)) return false;
    whitened_ = projections_ * (std / variance_).asDiagonal();
    dense::forward_solve_rows(whitened_, factor_);
    dense::back_solve_rows(whitened_, factor_);
    // From the residuals themselves: the shortcut through y'y cancels to nothing in a good fit.
    const Matrix coefficients = std.asDiagonal() * whitened_.transpose();
    squares_ = (y_ - dense::product(design_, coefficients)).colwise().squaredNorm() / variance_;
    return true;
  }

  double log_determinant() const override {
    return dense::log_determinant(factor_) + runs() * std::log(variance_);
  }
  Vector misfit() const override { return dense::row_squares(whitened_) + squares_; }

  SpectrumGradient gradient(const Spectrum& spectrum, const Vector& weights,
                            Vector& by_diagonal) override {
    dense::inverse_root(factor_, root_);
    const Vector explained = 1 - dense::row_squares(root_).array();
    const double by_variance = (runs() - explained.sum() - weights.dot(squares_)) / (2 * variance_);
    by_diagonal.setConstant(y_.rows(), by_variance / runs());
    const Vector by_terms =
        (explained - whitened_.cwiseAbs2().transpose().lazyProduct(weights)) / 2;
    return spectrum_gradient(spectrum.layout, basis_.terms(),
                             by_terms + by_variance * floors_.cwiseProduct(variances_));
  }

 private:
  double runs() const { return static_cast<double>(y_.rows()); }

  Basis basis_;
  Matrix design_;
  Matrix y_;
  Matrix gram_;
  Matrix projections_;  // (outputs, terms)
  Vector floors_;       // What each term's variance adds to d, against rounding.
  Vector variances_;
  double variance_ = 0;
  Matrix factor_;
  Matrix root_;
  Matrix whitened_;  // (outputs, terms) The posterior mean, over S.
  Vector squares_;   // (outputs) Of the residuals, over d.
};

}  // namespace

std::unique_ptr<Likelihood> gram_likelihood(const Basis& basis, const Points& x, Matrix y,
                                            const Execution& execution) {
  return std::make_unique<GramLikelihood>(basis, x, std::move(y), execution);
}

}  // namespace bayeschaos
