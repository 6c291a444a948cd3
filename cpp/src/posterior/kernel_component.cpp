#include <algorithm>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/product_kernel.hpp"
#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

Matrix run_covariance(const Spectrum& spectrum, const Matrix& table, const Vector& diagonal,
                      const Execution& execution) {
  Matrix matrix;
  covariance(spectrum, table, matrix, execution);
  matrix.diagonal() += diagonal;
  return matrix;
}

// The runs change a term's prior variance v by a share of about v trace(inverse(K)), and the
// pivots give that trace to within a small factor.
IndexSet terms_that_matter(const Spectrum& spectrum, const KernelFactor& kernel) {
  const double trace = kernel.factor().diagonal().cwiseAbs2().cwiseInverse().sum();
  return spectrum.leading_terms(std::clamp<Index>(20 * kernel.size(), 1000, 6000), 1e-3 / trace);
}

class KernelComponent final : public Component {
 public:
  KernelComponent(Spectrum spectrum, double remainder, Factors factors, Points x, Vector diagonal,
                  KernelFactor kernel)
      : spectrum_(std::move(spectrum)),
        remainder_(remainder),
        factors_(std::move(factors)),
        x_(std::move(x)),
        table_(factors_.tabulate(x_)),
        diagonal_(std::move(diagonal)),
        kernel_(std::move(kernel)),
        basis_(factors_.inputs(), terms_that_matter(spectrum_, kernel_)),
        variances_(spectrum_.variances(basis_.terms())) {}

  const Basis& basis() const override { return basis_; }
  double remainder() const override { return remainder_ + rounding_floor(kernel_.size()); }
  const Spectrum* unlisted() const override { return &spectrum_; }

  Matrix mean() const override {
    const Matrix design = basis_.design(x_, {1});
    return variances_.asDiagonal() *
           dense::product(kernel_.weights().transpose(), design).transpose();
  }

  // Matheron's rule. All that the listed terms leave of the runs' covariance acts as their noise.
  Matrix draw_errors(Index count, Random& random) const override {
    const Vector std = variances_.cwiseSqrt();
    Matrix rows = basis_.design(x_, {1});
    rows *= std.asDiagonal();
    Matrix rest = run_covariance(spectrum_, table_, diagonal_, {1});
    const Vector jitter = rounding_floor(kernel_.size()) * rest.diagonal();
    dense::add_gram(rest, -1, rows);
    const Matrix root = jittered_cholesky(rest, jitter);
    const Matrix prior = random.normals(count, basis_.size());
    const Matrix noise = random.normals(count, kernel_.size());
    const Matrix seen =
        dense::product(prior, rows.transpose()) + dense::product(noise, root.transpose());
    return (prior - dense::product(kernel_.solve_rows(seen), rows)) * std.asDiagonal();
  }

  PointMoments predict(const PointsRef& x, RowCache&) const override {
    const Matrix table = factors_.tabulate(x);
    Matrix cross = cross_covariance(spectrum_, table, table_);
    Matrix mean = dense::product(cross, kernel_.weights());
    const Vector prior = prior_variance(spectrum_, table);
    const Vector left = (prior - kernel_.explained(std::move(cross))).cwiseMax(0);
    return {std::move(mean), (left + rounding_floor(kernel_.size()) * prior).array() + remainder_};
  }

  Dual dual() const override { return kernel_.dual(); }
  Matrix misfit() const override { return kernel_.misfit(); }
  Matrix covariance() const override { return {}; }

  std::shared_ptr<const Component> extended(const Points& x, const Matrix& y,
                                            const Vector& diagonal) const override {
    const Matrix table = factors_.tabulate(x);
    Matrix corner = run_covariance(spectrum_, table, diagonal, {1});
    corner.diagonal() *= 1 + rounding_floor(kernel_.size() + x.rows());
    std::optional<KernelFactor> kernel =
        kernel_.extended(cross_covariance(spectrum_, table, table_), std::move(corner), y);
    if (!kernel) return nullptr;
    return std::make_shared<KernelComponent>(spectrum_, remainder_, factors_, dense::stacked(x_, x),
                                             dense::stacked(diagonal_, diagonal),
                                             std::move(*kernel));
  }

 private:
  Spectrum spectrum_;
  double remainder_;
  Factors factors_;
  Points x_;
  Matrix table_;
  Vector diagonal_;
  KernelFactor kernel_;
  Basis basis_;
  Vector variances_;
};

}  // namespace

std::shared_ptr<const Component> kernel_component(const Inputs& inputs, const Spectrum& spectrum,
                                                  double remainder, const Sites& sites,
                                                  const Vector& diagonal,
                                                  const Execution& execution) {
  Factors factors(inputs, spectrum.layout);
  const Matrix matrix = run_covariance(spectrum, factors.tabulate(sites.x), diagonal, execution);
  KernelFactor kernel(jittered_cholesky(matrix, rounding_floor(sites.size()) * matrix.diagonal()),
                      sites.y);
  return std::make_shared<KernelComponent>(spectrum, remainder, std::move(factors), sites.x,
                                           diagonal, std::move(kernel));
}

}  // namespace bayeschaos
