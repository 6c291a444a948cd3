#include "basis/directions.hpp"

#include "support/dense.hpp"

namespace bayeschaos {

Matrix gradient_moments(const Inputs& inputs, const Points& x, Matrix slopes) {
  for (Index i = 0; i < x.cols(); ++i) {
    const Law& law = inputs.law(i);
    for (Index row = 0; row < x.rows(); ++row) slopes(row, i) /= law.standard_slope(x(row, i));
    if (law.atoms() == 1) slopes.col(i).setZero();
  }
  return dense::product(slopes.transpose(), slopes) / static_cast<double>(x.rows());
}

Matrix leading_directions(const Polynomial& polynomial, Index count) {
  const Inputs& inputs = polynomial.basis.inputs();
  const Points x = inputs.sample(2000);
  const Matrix moments = gradient_moments(inputs, x, polynomial.gradient(x, {1}));
  return dense::eigenpairs(moments).vectors.leftCols(count);
}

}  // namespace bayeschaos
