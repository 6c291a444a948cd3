#include "inference/ridge_part.hpp"

#include <cmath>

namespace bayeschaos {

Matrix standard_variables(const Inputs& inputs, const PointsRef& x) {
  return Matrix::NullaryExpr(
      x.rows(), x.cols(), [&](Index row, Index i) { return inputs.law(i).standardise(x(row, i)); });
}

Matrix ridge_table(const FactorLayout& layout, const Matrix& sums, bool derivatives) {
  Matrix table(sums.rows(), layout.size());
  for (Index k = 0; k < layout.inputs(); ++k) {
    const int top = layout.top(k);
    const Matrix values = Recurrence::hermite(top).table(sums.col(k) / RidgePart::width);
    for (int n = 1; n <= top; ++n) {
      table.col(layout.first(k) + n - 1) =
          derivatives ? std::sqrt(n) / RidgePart::width * values.col(n - 1) : 1.0 * values.col(n);
    }
  }
  return table;
}

}  // namespace bayeschaos
