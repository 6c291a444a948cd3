#include <algorithm>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

// The runs change a term's prior variance v by a share of about v trace(inverse(K)), and the
// pivots give that trace to within a small factor.
ListedTerms terms_that_matter(const PriorKernel& prior, const KernelFactor& kernel) {
  const double trace = kernel.factor().diagonal().cwiseAbs2().cwiseInverse().sum();
  return prior.listed(std::clamp<Index>(20 * kernel.size(), 1000, 6000), 1e-3 / trace);
}

class KernelComponent final : public Component {
 public:
  KernelComponent(PriorKernel prior, double remainder, Points x, Vector diagonal,
                  KernelFactor kernel)
      : prior_(std::move(prior)),
        remainder_(remainder),
        x_(std::move(x)),
        tables_(prior_.tabulate(x_)),
        diagonal_(std::move(diagonal)),
        kernel_(std::move(kernel)),
        listed_(terms_that_matter(prior_, kernel_)) {}

  const Basis& basis() const override { return listed_.basis; }
  double remainder() const override { return remainder_ + rounding_floor(kernel_.size()); }
  const Spectrum* unlisted() const override { return &prior_.spectrum(); }
  double beyond_listed() const override { return remainder() + listed_.rest; }

  Matrix mean() const override {
    const Matrix design = basis().design(x_, {1});
    return listed_.variances.asDiagonal() *
           dense::product(kernel_.weights().transpose(), design).transpose();
  }

  // Matheron's rule. All that the listed terms leave of the runs' covariance acts as their noise.
  Matrix draw_errors(Index count, Random& random) const override {
    const Vector std = listed_.variances.cwiseSqrt();
    Matrix rows = basis().design(x_, {1});
    rows *= std.asDiagonal();
    Matrix rest = prior_.among(tables_, diagonal_, {1});
    const Vector jitter = rounding_floor(kernel_.size()) * rest.diagonal();
    dense::add_gram(rest, -1, rows);
    const Matrix root = jittered_cholesky(rest, jitter);
    const Matrix prior = random.normals(count, basis().size());
    const Matrix noise = random.normals(count, kernel_.size());
    const Matrix seen =
        dense::product(prior, rows.transpose()) + dense::product(noise, root.transpose());
    return (prior - dense::product(kernel_.solve_rows(seen), rows)) * std.asDiagonal();
  }

  PointMoments predict(const PointsRef& x, RowCache&) const override {
    const PriorKernel::Tables tables = prior_.tabulate(x);
    Matrix cross = prior_.between(tables, tables_);
    Matrix mean = dense::product(cross, kernel_.weights());
    const Vector prior = prior_.variances(tables);
    const Vector left = (prior - kernel_.explained(std::move(cross))).cwiseMax(0);
    return {std::move(mean), (left + rounding_floor(kernel_.size()) * prior).array() + remainder_};
  }

  Dual dual() const override { return kernel_.dual(); }
  Matrix misfit() const override { return kernel_.misfit(); }
  Matrix covariance() const override { return {}; }

  std::shared_ptr<const Component> extended(const Points& x, const Matrix& y,
                                            const Vector& diagonal) const override {
    const PriorKernel::Tables tables = prior_.tabulate(x);
    Matrix corner = prior_.among(tables, diagonal, {1});
    corner.diagonal() *= 1 + rounding_floor(kernel_.size() + x.rows());
    std::optional<KernelFactor> kernel =
        kernel_.extended(prior_.between(tables, tables_), std::move(corner), y);
    if (!kernel) return nullptr;
    return std::make_shared<KernelComponent>(prior_, remainder_, dense::stacked(x_, x),
                                             dense::stacked(diagonal_, diagonal),
                                             std::move(*kernel));
  }

 private:
  PriorKernel prior_;
  double remainder_;
  Points x_;
  PriorKernel::Tables tables_;
  Vector diagonal_;
  KernelFactor kernel_;
  ListedTerms listed_;
};

}  // namespace

std::shared_ptr<const Component> kernel_component(PriorKernel prior, double remainder,
                                                  const Sites& sites, const Vector& diagonal,
                                                  const Execution& execution) {
  const Matrix matrix = prior.among(prior.tabulate(sites.x), diagonal, execution);
  KernelFactor kernel(jittered_cholesky(matrix, rounding_floor(sites.size()) * matrix.diagonal()),
                      sites.y);
  return std::make_shared<KernelComponent>(std::move(prior), remainder, sites.x, diagonal,
                                           std::move(kernel));
}

}  // namespace bayeschaos
