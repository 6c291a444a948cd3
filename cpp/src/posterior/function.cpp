#include <algorithm>
#include <utility>

#include "posterior/function_part.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// (points, waves)
Matrix angles(const FunctionPart& part, const PointsRef& x) {
  return dense::product(standard_variables(part.basis.inputs(), x), part.waves.frequencies)
             .rowwise() +
         part.waves.phases;
}

// (points, outputs) From the polynomial's columns, before the warp.
Matrix fitted_values(const FunctionPart& part, Matrix columns, const PointsRef& x) {
  if (part.waves.phases.size() > 0) {
    const Matrix cosines = angles(part, x).array().cos();
    columns += dense::product(cosines, part.waves.amplitudes);
  }
  return part.map->mix(columns);
}

Points column_gradient(const FunctionPart& part, Index column, const PointsRef& x,
                       const Execution& execution) {
  Points gradient = part.basis.gradient(part.coefficients.col(column), x, execution);
  if (part.waves.phases.size() == 0) return gradient;
  const Matrix sines =
      angles(part, x).array().sin().matrix() * part.waves.amplitudes.col(column).asDiagonal();
  const Matrix slopes = dense::product(sines, part.waves.frequencies.transpose());
  for (Index i = 0; i < x.cols(); ++i) {
    const Law& law = part.basis.inputs().law(i);
    for (Index row = 0; row < x.rows(); ++row)
      gradient(row, i) -= slopes(row, i) * law.standard_slope(x(row, i));
  }
  return gradient;
}

}  // namespace

Function::Function(std::vector<FunctionPart> parts)
    : parts_(std::make_shared<const std::vector<FunctionPart>>(std::move(parts))) {
  for (const FunctionPart& part : *parts_) outputs_ += part.map->loadings.cols();
}

const Inputs& Function::inputs() const { return parts_->front().basis.inputs(); }

Matrix Function::operator()(const PointsRef& x, const Execution& execution) const {
  Matrix values(x.rows(), outputs_);
  for (const FunctionPart& part : *parts_) {
    const Matrix columns = part.basis.evaluate(part.coefficients, x, execution);
    parallel_ranges(x.rows(), 4096, execution, [&](Index first, Index count) {
      Matrix block =
          fitted_values(part, columns.middleRows(first, count), x.middleRows(first, count));
      part.map->scale.to_physical(block);
      values(Eigen::seqN(first, count), part.map->outputs) = block;
    });
  }
  return values;
}

Points Function::gradient(const PointsRef& x, const Execution& execution) const {
  const Index size = inputs().size();
  Points gradient = Points::Zero(x.rows(), outputs_ * size);
  for (const FunctionPart& part : *parts_) {
    for (Index column = 0; column < part.coefficients.cols(); ++column) {
      const Points slopes = column_gradient(part, column, x, execution);
      for (Index k = 0; k < part.map->loadings.cols(); ++k) {
        gradient.middleCols(part.map->outputs[k] * size, size) +=
            part.map->loadings(column, k) * slopes;
      }
    }
    if (!part.map->scale.warped()) continue;
    const Matrix z = fitted_values(part, part.basis.evaluate(part.coefficients, x, execution), x);
    for (Index k = 0; k < z.cols(); ++k) {
      for (Index row = 0; row < x.rows(); ++row)
        gradient.row(row).segment(part.map->outputs[k] * size, size) *=
            part.map->scale.warps[k].derivative(z(row, k), 1);
    }
  }
  return gradient;
}

Polynomial Function::polynomial(Index output) const {
  for (const FunctionPart& part : *parts_) {
    const std::vector<Index>& outputs = part.map->outputs;
    const Index k = std::find(outputs.begin(), outputs.end(), output) - outputs.begin();
    if (k == part.map->loadings.cols()) continue;
    Vector coefficients = part.coefficients * part.map->loadings.col(k);
    coefficients[0] += part.map->scale.offset[k];
    return {part.basis, std::move(coefficients), part.map->scale.warp(k)};
  }
  throw std::invalid_argument(text("there is no output ", output, " among ", outputs_));
}

}  // namespace bayeschaos
