#include "bayeschaos/recurrence.hpp"

#include <algorithm>
#include <cmath>

namespace bayeschaos {

Recurrence Recurrence::legendre(int degree) {
  Recurrence recurrence{Vector::Zero(degree), Vector(degree)};
  for (int n = 1; n <= degree; ++n) recurrence.b[n - 1] = n * std::sqrt(3 / (4.0 * n * n - 1));
  return recurrence;
}

Recurrence Recurrence::hermite(int degree) {
  Recurrence recurrence{Vector::Zero(degree), Vector(degree)};
  for (int n = 1; n <= degree; ++n) recurrence.b[n - 1] = std::sqrt(n);
  return recurrence;
}

// Gragg and Harrod's form of Lanczos: each atom is rotated into the Jacobi matrix. Unlike
// Stieltjes' procedure, it stays accurate as the degree nears the number of atoms.
Recurrence Recurrence::of_atoms(const Rule& atoms, int degree) {
  Vector diagonal = Vector::Zero(degree + 1);
  Vector squares = Vector::Zero(degree + 1);  // The total weight, then b squared.
  for (Index atom = 0; atom < atoms.nodes.size(); ++atom) {
    const double node = atoms.nodes[atom];
    if (atom <= degree) diagonal[atom] = node;
    double chased = atoms.weights[atom];
    double cosine = 1;  // These two are squared as well.
    double sine = 0;
    double shift = 0;
    for (Index k = 0; k <= std::min<Index>(atom, degree); ++k) {
      const double old = squares[k];
      const double sum = old + chased;
      const double old_sine = sine;
      squares[k] = cosine * sum;
      cosine = sum > 0 ? old / sum : 1;
      sine = sum > 0 ? chased / sum : 0;
      const double next = sine * (diagonal[k] - node) - cosine * shift;
      diagonal[k] -= next - shift;
      shift = next;
      chased = sine > 0 ? shift * (shift / sine) : old_sine * old;
    }
  }
  return {diagonal.head(degree), squares.tail(degree).cwiseSqrt()};
}

Matrix Recurrence::table(const Vector& t) const {
  Matrix values = Matrix::Ones(t.size(), degree() + 1);
  for (int n = 0; n < degree(); ++n) {
    values.col(n + 1) = (t.array() - a[n]) * values.col(n).array() / b[n];
    if (n > 0) values.col(n + 1) -= b[n - 1] / b[n] * values.col(n - 1);
  }
  return values;
}

void Recurrence::evaluate(double t, double* values, double* slopes) const {
  double value = 1;
  double slope = 0;
  double value_before = 0;
  double slope_before = 0;
  for (int n = 0; n < degree(); ++n) {
    values[n] = ((t - a[n]) * value - value_before) / b[n];
    slopes[n] = ((t - a[n]) * slope + value - slope_before) / b[n];
    value_before = b[n] * value;
    slope_before = b[n] * slope;
    value = values[n];
    slope = slopes[n];
  }
}

}  // namespace bayeschaos
