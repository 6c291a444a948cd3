#include <algorithm>
#include <utility>

#include "mixing/mixing.hpp"
#include "posterior/function_part.hpp"
#include "posterior/projection.hpp"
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

Function Function::mixed(std::shared_ptr<const Mixing> mixing, double deviate) const {
  Function function = *this;
  function.mixing_ = std::move(mixing);
  function.deviate_ = deviate;
  return function;
}

Index Function::outputs() const { return mixing_ ? mixing_->outputs() : outputs_; }

Matrix Function::operator()(const PointsRef& x, const Execution& execution) const {
  Matrix latent = latent_values(x, execution);
  if (!mixing_) return latent;
  Matrix values(x.rows(), outputs());
  parallel_ranges(x.rows(), mixing_->block(), execution, [&](Index first, Index count) {
    values.middleRows(first, count) = (*mixing_)(latent.middleRows(first, count), deviate_);
  });
  return values;
}

// The latent functions' gradients are exact, and the mixing is differenced along them.
Points Function::gradient(const PointsRef& x, const Execution& execution) const {
  Points latent = latent_gradient(x, execution);
  if (!mixing_) return latent;
  const Index size = inputs().size();
  const Matrix values = latent_values(x, execution);
  Points gradient(x.rows(), outputs() * size);
  parallel_for(size, execution, [&](Index i) {
    const Law& law = inputs().law(i);
    const double step =
        law.atoms() == 1 ? 1 : 1e-6 * (law.quantile(0.9999) - law.quantile(0.0001)) + 1e-300;
    const Matrix change = step * latent(Eigen::indexing::all, Eigen::seqN(i, outputs_, size));
    gradient(Eigen::indexing::all, Eigen::seqN(i, outputs(), size)) =
        ((*mixing_)(values + change, deviate_) - (*mixing_)(values - change, deviate_)) /
        (2 * step);
  });
  return gradient;
}

Matrix Function::latent_values(const PointsRef& x, const Execution& execution) const {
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

Points Function::latent_gradient(const PointsRef& x, const Execution& execution) const {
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
  if (mixing_) {
    const std::vector<Index>& passed = mixing_->passed;
    const auto found = std::find(passed.begin(), passed.end(), output);
    require(output >= 0 && output < outputs(), "there is no output ", output, " among ", outputs());
    if (found == passed.end() || mixing_->derivation)
      return mixed_projections(inputs(), mixed(nullptr), *mixing_, {output}, {})[0];
    output = mixing_->passed_from[found - passed.begin()];
  }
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
