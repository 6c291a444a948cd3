#include "basis/coordinates.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {

double Gate::at(const double* t) const {
  const auto point = Vector::Map(t, weights.size());
  double sum = offset + weights.dot(point);
  for (Index i = 0; i < curvature.cols(); ++i) sum += t[i] * curvature.col(i).dot(point);
  return sum;
}

Vector Gate::open(const Matrix& t) const {
  Vector sums = t * weights;
  if (curvature.size() > 0) sums += dense::product(t, curvature).cwiseProduct(t).rowwise().sum();
  return (sums.array() + offset > 0).cast<double>();
}

void check_gate(const Gate& gate, Index inputs) {
  const Index side = gate.curvature.size() > 0 ? inputs : 0;
  require(std::isfinite(gate.offset) && gate.weights.size() == inputs && gate.weights.allFinite() &&
              gate.curvature.rows() == side && gate.curvature.cols() == side &&
              gate.curvature.allFinite(),
          "a gate needs finite numbers for each of the ", inputs, " inputs");
}

bool Gate::operator==(const Gate& other) const {
  return offset == other.offset && weights == other.weights &&
         curvature.size() == other.curvature.size() && curvature == other.curvature;
}

}  // namespace bayeschaos
