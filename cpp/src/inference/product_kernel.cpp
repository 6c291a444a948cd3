#include "inference/product_kernel.hpp"

#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Rows in one task: few enough to share out, and enough to pay for a thread.
constexpr Index task_rows = 128;

simd::ProductKernel describe(const Spectrum& spectrum, const Matrix& left, Index first,
                             const Matrix& right) {
  return {left.data() + first,        left.outerStride(),     right.data(),
          right.outerStride(),        spectrum.factor.data(), spectrum.layout.offsets(),
          spectrum.layout.inputs(),   spectrum.main.data(),   spectrum.interaction,
          Spectrum::constant_variance};
}

Vector scratch(const Spectrum& spectrum) {
  return Vector(simd::product_scratch(spectrum.layout.size(), spectrum.layout.inputs()));
}

}  // namespace

Matrix cross_covariance(const Spectrum& spectrum, const Matrix& left, const Matrix& right) {
  Matrix out(left.rows(), right.rows());
  simd::kernels().product_kernel(describe(spectrum, left, 0, right), out.cols(), dense::target(out),
                                 scratch(spectrum).data());
  return out;
}

void covariance(const Spectrum& spectrum, const Matrix& table, Matrix& out,
                const Execution& execution) {
  if (out.rows() != table.rows() || out.cols() != table.rows())
    out.setZero(table.rows(), table.rows());
  parallel_ranges(table.rows(), task_rows, execution, [&](Index first, Index count) {
    simd::kernels().product_kernel(describe(spectrum, table, first, table), first,
                                   dense::target(out.middleRows(first, count)),
                                   scratch(spectrum).data());
  });
}

Vector prior_variance(const Spectrum& spectrum, const Matrix& table) {
  const FactorLayout& layout = spectrum.layout;
  Eigen::ArrayXd product = Eigen::ArrayXd::Zero(table.rows());
  Eigen::ArrayXd total = product;
  Eigen::ArrayXd f(table.rows());
  for (Index i = 0; i < layout.inputs(); ++i) {
    f.setZero();
    for (int n = layout.first(i); n < layout.first(i + 1); ++n)
      f += spectrum.factor[n] * table.col(n).array().square();
    total += f * (spectrum.main[i] + spectrum.interaction * product);
    product += f + f * product;
  }
  return total + Spectrum::constant_variance;
}

SpectrumGradient covariance_gradient(const Spectrum& spectrum, const Matrix& table, Matrix& adjoint,
                                     const Execution& execution) {
  Matrix parts(spectrum.layout.size() + spectrum.layout.inputs() + 1,
               (table.rows() + task_rows - 1) / task_rows);
  parallel_ranges(table.rows(), task_rows, execution, [&](Index first, Index count) {
    simd::kernels().product_gradient(describe(spectrum, table, first, table), first,
                                     dense::target(adjoint.middleRows(first, count)),
                                     parts.col(first / task_rows).data(), scratch(spectrum).data());
  });
  return parts.rowwise().sum();
}

}  // namespace bayeschaos
