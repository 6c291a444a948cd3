#include "kernels/stationary.hpp"

#include <algorithm>

#include "basis/encoding.hpp"
#include "basis/ranking.hpp"
#include "kernels/kinds.hpp"
#include "kernels/projected_correlation.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

class StationaryKernel final : public Kernel {
 public:
  static constexpr const char* name = "stationary";

  StationaryKernel(double variance, StationaryShape shape)
      : variance_(variance), shape_(std::move(shape)) {}

  // The covariance of the coefficients is a product of one for each coordinate, and is dense.
  std::vector<Features> features(const Rows& rows, Listing /*listing*/) const override {
    constexpr Index most_terms = 800;
    const Index size = shape_.lengths.size();
    std::vector<Matrix> factors;
    std::vector<Vector> ratios;
    for (Index k = 0; k < size; ++k) {
      const int top = shape_.top_degrees[k];
      const Matrix& factor = factors.emplace_back(
          ProjectedCorrelation(shape_.map.law(rows.inputs, k), top, shape_.kind)
              .project(shape_.lengths[k], shape_.periods[k]));
      ratios.emplace_back((factor.diagonal().tail(top) / factor(0, 0)).cwiseMax(0));
    }
    IndexSet terms = shape_.terms.value_or(IndexSet(size));
    if (!shape_.terms) append_ranked(terms, ratios, {1, most_terms, 1e-16});
    const Eigen::MatrixXi degrees = terms.degrees();
    Matrix covariance = Matrix::Ones(terms.size(), terms.size());
    for (Index k = 0; k < size; ++k)
      covariance.array() *= factors[k](degrees.col(k), degrees.col(k)).array();
    Features listed{shape_.map.basis(rows.inputs, terms),
                    Vector::Constant(terms.size(), std::sqrt(variance_)),
                    std::make_shared<const Matrix>(dense::jittered_cholesky(
                        covariance, Vector::Constant(terms.size(), 1e-16)))};
    listed.rest = variance_ * std::max(0.0, 1 - covariance.trace());
    return {listed};
  }

  std::string tag() const override { return name; }

  void write(Writer& out) const override {
    out.real(variance_);
    out.integer(static_cast<Index>(shape_.kind));
    shape_.map.write(out);
    out.integers({shape_.top_degrees.begin(), shape_.top_degrees.end()});
    out.matrix(shape_.lengths);
    out.matrix(shape_.periods);
    out.flag(shape_.terms.has_value());
    if (shape_.terms) bayeschaos::write(out, *shape_.terms);
  }

 private:
  double variance_;
  StationaryShape shape_;
};

std::shared_ptr<const Kernel> read_stationary(Reader& in, const Inputs& inputs) {
  const double variance = in.variance();
  StationaryShape shape{
      static_cast<Smoothness::Kind>(in.integer(0, 3)), InputMap::read(in, inputs), {}, {}, {}, {}};
  for (const Index top : in.integers(0, IndexSet::max_degree))
    shape.top_degrees.push_back(static_cast<int>(top));
  shape.lengths = in.vector();
  shape.periods = in.vector();
  if (in.flag()) shape.terms = read_terms(in, shape.map.size(inputs));
  return stationary_kernel(inputs, variance, std::move(shape));
}

}  // namespace

std::shared_ptr<const Kernel> stationary_kernel(const Inputs& inputs, double variance,
                                                StationaryShape shape) {
  const Index size = shape.map.size(inputs);
  require(static_cast<Index>(shape.top_degrees.size()) == size && shape.lengths.size() == size &&
              shape.periods.size() == size && shape.lengths.allFinite() &&
              shape.periods.allFinite() && shape.lengths.minCoeff() > 0 &&
              shape.periods.minCoeff() >= 0 &&
              (!shape.terms || shape.terms->top_degrees() == shape.top_degrees),
          "a chosen covariance is out of range");
  return std::make_shared<StationaryKernel>(variance, std::move(shape));
}

KernelKind stationary_kind() { return {StationaryKernel::name, read_stationary}; }

}  // namespace bayeschaos
