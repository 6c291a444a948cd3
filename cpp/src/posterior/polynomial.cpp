#include "bayeschaos/basis.hpp"
#include "quadrature/expansion.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

Vector orthonormal_coefficients(const Polynomial& polynomial) {
  require(polynomial.basis.combinations().empty() && polynomial.warp.identity(),
          "this polynomial is in combinations of the inputs, or on another scale, so its "
          "coefficients do not give its moments; ask the posterior for them");
  return Expansion(polynomial.basis)(polynomial.coefficients);
}

}  // namespace

Vector Polynomial::operator()(const PointsRef& x, const Execution& execution) const {
  Vector values = basis.evaluate(coefficients, x, execution);
  warp.to_physical(values);
  return values;
}

Points Polynomial::gradient(const PointsRef& x, const Execution& execution) const {
  Points slopes = basis.gradient(coefficients, x, execution);
  if (warp.identity()) return slopes;
  const Vector values = basis.evaluate(coefficients, x, execution);
  return values.unaryExpr([&](double z) { return warp.derivative(z, 1); }).asDiagonal() * slopes;
}

double Polynomial::at(const double* x, double* gradient) const {
  const double z = basis.evaluate_at(coefficients, x, gradient);
  if (warp.identity()) return z;
  if (gradient != nullptr) Vector::Map(gradient, basis.inputs().size()) *= warp.derivative(z, 1);
  return warp.physical(z);
}

double Polynomial::mean() const { return orthonormal_coefficients(*this)[0]; }

double Polynomial::variance() const {
  const Vector all = orthonormal_coefficients(*this);
  return all.tail(all.size() - 1).squaredNorm();
}

}  // namespace bayeschaos
