#include "kernels/product_kernel.hpp"

#include <utility>

#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Rows in one task: few enough to share out, and enough to pay for a thread.
constexpr Index task_rows = 128;

simd::ProductKernel describe(const Spectrum& spectrum, const Matrix& left, Index first,
                             const Matrix& right) {
  return {left.data() + first,      left.outerStride(),     right.data(),
          right.outerStride(),      spectrum.factor.data(), spectrum.layout.offsets(),
          spectrum.layout.inputs(), spectrum.main.data(),   spectrum.interaction};
}

simd::SummandKernel describe(const Spectrum& spectrum, const SummandTables& tables, Index first) {
  return {describe(spectrum, tables.left, first, tables.right), tables.constants.data() + first,
          tables.constants.data()};
}

Vector summand_scratch(const Spectrum& spectrum) {
  return Vector(simd::summand_scratch(spectrum.layout.size(), spectrum.layout.inputs()));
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
  return total;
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

Matrix summand_covariance(const Spectrum& spectrum, const SummandTables& tables,
                          const Execution& execution) {
  Matrix out(tables.left.rows(), tables.left.rows());
  parallel_ranges(out.rows(), task_rows, execution, [&](Index first, Index count) {
    simd::kernels().summand_kernel(describe(spectrum, tables, first), first,
                                   dense::target(out.middleRows(first, count)),
                                   summand_scratch(spectrum).data());
  });
  dense::mirror_lower(out);
  return out;
}

Matrix summand_cross_covariance(const Spectrum& spectrum, const Matrix& points,
                                const Matrix& summands, const Matrix& constants) {
  const Matrix ones = Matrix::Ones(points.rows(), constants.cols());
  Matrix out(points.rows(), summands.rows());
  simd::kernels().summand_kernel(
      {describe(spectrum, points, 0, summands), ones.data(), constants.data()}, out.cols(),
      dense::target(out), summand_scratch(spectrum).data());
  return out;
}

SummandGradient summand_covariance_gradient(const Spectrum& spectrum, const SummandTables& tables,
                                            Matrix adjoint, bool whole,
                                            const Execution& execution) {
  const Index size = adjoint.rows();
  if (!whole) {
    dense::clear_upper(adjoint);
    adjoint *= 2;
    adjoint.diagonal() /= 2;
  }
  const FactorLayout& layout = spectrum.layout;
  Matrix by_left(size, layout.size());
  Matrix parts(layout.inputs() + 1, (size + task_rows - 1) / task_rows);
  parallel_ranges(size, task_rows, execution, [&](Index first, Index count) {
    simd::kernels().summand_gradient(describe(spectrum, tables, first), whole ? size : first,
                                     dense::target(adjoint.middleRows(first, count)),
                                     dense::target(by_left.middleRows(first, count)),
                                     parts.col(first / task_rows).data(),
                                     summand_scratch(spectrum).data());
  });
  const Vector by_factors = by_left.cwiseProduct(tables.left).colwise().sum();
  return {dense::stacked<Vector>(by_factors.cwiseProduct(spectrum.factor), parts.rowwise().sum()),
          std::move(by_left)};
}

}  // namespace bayeschaos
